/* Runs a program as a debugger does, and prints its messages and its own breakpoints. */
#include <stdio.h>
#include <windows.h>

static void print_message(HANDLE process, const OUTPUT_DEBUG_STRING_INFO* message) {
  static char text[65536];
  SIZE_T size = 0;
  ReadProcessMemory(process, message->lpDebugStringData, text, message->nDebugStringLength, &size);
  text[size] = 0;
  /* The system has turned it into the code page of this program. */
  static wchar_t wide[65536];
  MultiByteToWideChar(CP_ACP, 0, text, -1, wide, 65536);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, 0, 0);
  printf("[%s]", text);
}

int main(int count, char** words) {
  STARTUPINFOA start = {.cb = sizeof start};
  PROCESS_INFORMATION child;
  DEBUG_EVENT event;
  int breakpoints = 0;
  setvbuf(stdout, 0, _IONBF, 0);
  if (count < 2 ||
      !CreateProcessA(words[1], 0, 0, 0, FALSE, DEBUG_ONLY_THIS_PROCESS, 0, 0, &start, &child)) {
    return 2;
  }
  while (WaitForDebugEvent(&event, INFINITE)) {
    DWORD verdict = DBG_CONTINUE;
    if (event.dwDebugEventCode == OUTPUT_DEBUG_STRING_EVENT) {
      print_message(child.hProcess, &event.u.DebugString);
    } else if (event.dwDebugEventCode == EXIT_PROCESS_DEBUG_EVENT) {
      return event.u.ExitProcess.dwExitCode;
    } else if (event.dwDebugEventCode == EXCEPTION_DEBUG_EVENT) {
      if (event.u.Exception.ExceptionRecord.ExceptionCode != EXCEPTION_BREAKPOINT) {
        verdict = DBG_EXCEPTION_NOT_HANDLED;
      } else if (breakpoints++ > 0) { /* The first is the loader's. */
        printf("breakpoint");
      }
    }
    ContinueDebugEvent(event.dwProcessId, event.dwThreadId, verdict);
  }
  return 3;
}

__declspec(dllexport) int call_back(int (*function)(void)) {
  volatile int result = function();  // plugin
  return result;
}

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

import { Sentence } from "./notice";

let show: ((message: { text: string }) => void) | undefined;

/** Says for a moment why something did not happen. */
export function say(text: string): void {
  show?.({ text });
}

export function Toast(): JSX.Element {
  const [message, setMessage] = useState<{ text: string }>();
  show = setMessage;
  useEffect(() => {
    const timer = setTimeout(() => setMessage(undefined), 3500);
    return () => clearTimeout(timer);
  }, [message]);
  return (
    <div class="toast" role="status">
      {message && (
        <p>
          <Sentence text={message.text} />
        </p>
      )}
    </div>
  );
}

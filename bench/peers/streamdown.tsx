// AI SDK useChat with Streamdown: throttled, memoised rows, no highlighting.

import { useChat } from '@ai-sdk/react';
import type { UIMessage } from 'ai';
import { type KeyboardEvent, memo, type ReactNode, useLayoutEffect, useRef } from 'react';
import { createRoot } from 'react-dom/client';
import { Streamdown } from 'streamdown/core';
import { history, root } from './history.ts';

const Row = memo(({ message, live }: { message: UIMessage; live: boolean }) => (
  <div className="row">
    {message.parts.map(
      (part, i) =>
        part.type === 'text' && (
          <Streamdown key={i} isAnimating={live} mode={live ? 'streaming' : 'static'} controls={false}>
            {part.text}
          </Streamdown>
        ),
    )}
  </div>
));

function Chat(): ReactNode {
  const { messages, sendMessage, status } = useChat({ messages: history, throttle: 50 });
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (messages && log.current) log.current.scrollTop = log.current.scrollHeight;
  }, [messages]);
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) =>
    event.key === 'Enter' && sendMessage({ text: event.currentTarget.value });
  return (
    <>
      <div className="log" ref={log}>
        {messages.map((m, i) => (
          <Row key={m.id} message={m} live={status !== 'ready' && i === messages.length - 1} />
        ))}
      </div>
      <textarea name="message" onKeyDown={onKeyDown} />
    </>
  );
}

createRoot(root).render(<Chat />);

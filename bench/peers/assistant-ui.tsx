// assistant-ui's unstyled primitives: throttled, deferred, no smoothing, no highlighting.

import { useChatRuntime } from '@assistant-ui/ai-sdk';
import { AssistantRuntimeProvider, ComposerPrimitive, MessagePrimitive, ThreadPrimitive } from '@assistant-ui/react';
import { MarkdownTextPrimitive } from '@assistant-ui/react-markdown';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import remarkGfm from 'remark-gfm';
import { history, root } from './history.ts';

const plugins = [remarkGfm];
const parts = { Text: () => <MarkdownTextPrimitive remarkPlugins={plugins} smooth={false} defer /> };
const rows = {
  Message: () => (
    <MessagePrimitive.Root className="row">
      <MessagePrimitive.Parts components={parts} />
    </MessagePrimitive.Root>
  ),
};

function Chat(): ReactNode {
  return (
    <AssistantRuntimeProvider runtime={useChatRuntime({ messages: history, throttle: 50 })}>
      <ThreadPrimitive.Root>
        <ThreadPrimitive.Viewport className="log">
          <ThreadPrimitive.Messages components={rows} />
        </ThreadPrimitive.Viewport>
        <ComposerPrimitive.Root>
          <ComposerPrimitive.Input name="message" />
        </ComposerPrimitive.Root>
      </ThreadPrimitive.Root>
    </AssistantRuntimeProvider>
  );
}

createRoot(root).render(<Chat />);

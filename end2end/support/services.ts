// Stand-ins for the outside world, on loopback. A test answers each request by hand, so nothing depends on timing.

import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { listen } from './address';

export interface Message {
  role: string;
  content: string | null;
}

/** One request, held open until the test answers it. */
export class Exchange {
  private calls = 0;
  readonly closed: Promise<unknown>;

  constructor(
    readonly url: URL,
    readonly body: { messages: Message[]; [key: string]: unknown },
    readonly response: ServerResponse,
  ) {
    this.closed = once(response, 'close');
  }

  get headers(): IncomingHttpHeaders {
    return this.response.req.headers;
  }

  /** The last message of a model request. */
  get last(): string {
    return this.body.messages.at(-1)?.content ?? '';
  }

  json(value: unknown, status = 200): void {
    this.response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  }

  /** Sends one server-sent event. */
  event(data: unknown): this {
    if (!this.response.headersSent) this.response.writeHead(200, { 'content-type': 'text/event-stream' });
    this.response.write(`data: ${JSON.stringify(data)}\n\n`);
    return this;
  }

  say(content: string): this {
    return this.delta({ content });
  }

  think(reasoning: string): this {
    return this.delta({ reasoning });
  }

  call(name: string, args: object | string): this {
    const index = this.calls++;
    this.delta({ tool_calls: [{ index, id: `call_${index}`, function: { name, arguments: '' } }] });
    return this.moreArguments(typeof args === 'string' ? args : JSON.stringify(args));
  }

  moreArguments(piece: string): this {
    return this.delta({ tool_calls: [{ index: this.calls - 1, function: { arguments: piece } }] });
  }

  end(reason: string = this.calls ? 'tool_calls' : 'stop'): void {
    this.event({ choices: [{ index: 0, delta: {}, finish_reason: reason }] });
    this.response.end('data: [DONE]\n\n');
  }

  drop(): void {
    this.response.destroy();
  }

  private delta(delta: object): this {
    return this.event({ choices: [{ index: 0, delta }] });
  }
}

export class Services {
  private readonly waiting: Exchange[] = [];
  private readonly server: Server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || '{}');
    this.waiting.push(new Exchange(new URL(request.url ?? '', this.url), body, response));
    this.server.emit('exchange');
  });

  static async start(): Promise<Services> {
    const services = new Services();
    await listen(services.server);
    return services;
  }

  /** Runs a set of them for as long as `use` takes. */
  static async during(use: (services: Services) => Promise<void>): Promise<void> {
    const services = await Services.start();
    await use(services);
    services.stop();
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** The paths of the requests that no test has taken. */
  get unanswered(): string[] {
    return this.waiting.map((exchange) => exchange.url.pathname);
  }

  /** The next request to a path. */
  async next(path: string): Promise<Exchange> {
    for (;;) {
      const index = this.waiting.findIndex((exchange) => exchange.url.pathname === path);
      if (index >= 0) return this.waiting.splice(index, 1)[0];
      await once(this.server, 'exchange');
    }
  }

  /** The next request to the model. */
  model(): Promise<Exchange> {
    return this.next('/v1/chat/completions');
  }

  /** Answers the geocoder for Paris. */
  async locate(): Promise<void> {
    const paris = {
      name: 'Paris',
      population: 2_100_000,
      latitude: 48.85,
      longitude: 2.35,
      country: 'France',
      timezone: 'Europe/Paris',
    };
    (await this.next('/geocode')).json({ results: [paris] });
  }

  /** Answers the forecast with 18 degrees and some cloud. */
  async forecast(): Promise<void> {
    const current = { temperature_2m: 18.2, apparent_temperature: 17, relative_humidity_2m: 61, weather_code: 2 };
    const daily = { temperature_2m_max: [21], temperature_2m_min: [12], weather_code: [2] };
    (await this.next('/forecast')).json({ current: { ...current, wind_speed_10m: 11 }, daily });
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}

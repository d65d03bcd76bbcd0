// What the scripts in `vendor` define, and the replies of the game.

declare const preact: typeof import("preact");
declare const preactHooks: typeof import("preact/hooks");
declare const dagre: typeof import("@dagrejs/dagre");
declare const uPlot: typeof import("uplot");

interface JSON {
  rawJSON?(text: string): unknown;
  isRawJSON?(value: unknown): boolean;
}

type Children = import("preact").ComponentChildren;
type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Shown = { value?: Json; cut?: boolean; error?: string };
type Named = Shown & { name: string; stamp?: number };
type Step = [schedule: number, system: number];

type Described = { name: string; readable: boolean; writable: boolean; default?: Shown; tree?: true; state?: true };
type Arrow = { system: number; reason: string; about: string | null };
type System = {
  name: string;
  title: string;
  module: string;
  stage: number;
  implied: boolean;
  condition: boolean;
  exclusive: boolean;
  run: number | null;
  after: Arrow[];
  uses: { verb: string; name: string }[];
};
type Stage = { title: string; depth: number; runs: string[] };
type Schedule = { name: string; view: boolean; stages: Stage[]; systems: System[] };
type World = {
  name: string;
  control: boolean;
  history: boolean;
  saves: boolean;
  components: Described[];
  resources: Described[];
  events: Described[];
  relations: Described[];
  schedules: Schedule[];
};
type Status = {
  session: number;
  tick: number;
  entities: number;
  paused: boolean;
  ignores_pause: boolean;
  recorded: number[];
};

type Row = {
  id: string;
  label: string | null;
  components: string[];
  values: Named[];
  depth?: number;
  children?: number;
  open?: boolean;
};
type Page = { total: number; rows: Row[]; searched?: number; warning?: string };
type Edges = {
  relation: string;
  outgoing: boolean;
  total: number;
  ends: (Shown & { id: string; label: string | null })[];
};
type Detail = { id: string; tick: number; alive: boolean; label: string | null; components: Named[]; edges: Edges[] };
type Change = Shown & { tick: number; alive: boolean; present: boolean };

type Measures<T> = { nanos: T; matches: T; changes: T; writable: T };
type Summary = Measures<number | null> & { system: Step; runs: number; mean: number; max: number };
type Bar = { system: Step; thread: number; start: number; nanos: number };
type Profile = {
  ticks: number[];
  nanos: number[];
  tick: number | null;
  systems: Summary[];
  series: Measures<(number | null)[]> | null;
  timeline: Bar[];
};
type ComponentMemory = {
  name: string;
  layout: string;
  size: number;
  entities: number;
  bytes: number;
  occupancy: number;
  hint: { finding: string; advice: string; code: string } | null;
};
type Section = {
  kind: string;
  name: string;
  total: number;
  rows: { entity: string | null; values: (Shown | null)[] }[];
};
type Comparison = { ticks: number[]; entities: number[]; first: string | null; sections: Section[] };
type EventLog = { name: string; ticks: { tick: number; count: number; values: Shown[] }[] };

type Replies = {
  world: World;
  status: Status;
  find: Page;
  tree: Page;
  entity: Detail;
  resources: { tick: number; resources: Named[] };
  events: EventLog[];
  profile: Profile;
  memory: { bytes: number; components: ComponentMemory[] };
  changes: Change[];
  save: { tick: number; save: string };
  compare: Comparison;
} & Record<Command, Status>;
type Command = "set" | "set_resource" | "insert" | "remove" | "despawn" | "pause" | "resume" | "step" | "seek";

/** What each tab is given. */
type ViewProps = { world: World; status: Status };

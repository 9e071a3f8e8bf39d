// The service's JSON as far as the page reads it, and the page's own records.

type Point = [number, number];
type Box = [number, number, number, number];
type SectionName = "findings" | "impression" | "recommendations";
type FieldName = "indication" | "comparison" | "technique" | "addendum";
type State = "present" | "absent" | "indeterminate" | "not_assessed";
type Status = "draft" | "final" | "amended";
type Priority = "stat" | "urgent" | "routine";
type Detail = "side" | "level" | "lobe" | "size" | "kind" | "change";
type Details = { [detail in Detail]?: string | null } & { millimetres?: number | null };

type Region = { zone: string; box: Box; image: number };
type PatchMap = { box: Box; values: number[][] };
type Source = { corpus: string; report_id: string; section: string; start: number; end: number };
type Instance = Details & { region?: Region | null };

/** A sentence as a save gives it. */
type Line = { text: string; id?: string; source?: Source | null; region?: Region | null };

type Sentence = Line & {
  owner: "draft" | "reader";
  checked: boolean;
  coded: boolean;
  affirms: string[];
  denies: string[];
  regions?: Region[];
  heading?: string | null;
  patch_map?: PatchMap | null;
  alternatives?: Sentence[];
  unsaved?: boolean;
};

type Finding = Instance & {
  name: string;
  state: State;
  probability?: number;
  instances?: Instance[];
  decided_by?: "model" | "detector" | "reader";
  prior?: string | null;
  patch_map?: PatchMap | null;
  unsaved?: boolean;
};

type Question = {
  id: string;
  finding: string;
  text: string;
  position: number;
  instances: Instance[];
  if_present: Sentence;
  if_absent: Sentence;
  in_impression: string | null;
  /** The reader's answer, while it is on its way to the service. */
  answer?: State;
};

type Patient = {
  [field in "patient_name" | "patient_id" | "sex" | "birth_date" | "accession" | "study_date"]: string;
};

type Sections = { [name in SectionName]: Sentence[] } & {
  indication: string | null;
  comparison: string | null;
  technique: string | null;
  addenda: { text: string; signed: string | null }[];
  headings: Record<string, string>;
};

/** One version of a report. */
type Version = {
  id: string;
  version: number;
  etag: string;
  status: Status;
  author: string;
  created: string;
  urgent: boolean;
  text: string;
  sections: Sections;
  findings: Finding[];
  questions: Question[];
  notices: string[];
  warnings: { code: string; message: string }[];
  contradictions: { sentence: string; message: string }[];
  dropped: { text: string; reason: string; detail: string }[];
  removed: { text: string; section: SectionName; reason: string }[];
  detector: string | null;
  versions: { model: string };
  patient: Patient | null;
  order: { priority: Priority | null; cancelled: boolean } | null;
  reported_elsewhere: string | null;
  late_findings?: string[];
  amends: { id: string; version: number; author: string; signed: string } | null;
  superseded: { by: string | null; message: string } | null;
  earlier: { id: string; version: number; status: Status; message: string } | null;
};

type Prior = { date: string | null; text: string | null; has_films: boolean };
type Opened = { id: string; study: string | null; superseded: boolean; prior: Prior | null; order: number[] };
type Offers = { offers: Sentence[]; by_film: boolean };
type Entry = { words: string; phrases: string[]; details: Record<Detail, string[]> };
type Catalogue = Record<string, Entry>;

type WorklistRow = {
  study_uid: string;
  report_id: string | null;
  patient: Patient | null;
  created: string;
  state: "unread" | "edited" | "signed" | "refused" | "reported" | "cancelled";
  priority: Priority | null;
  urgent: boolean;
  possibly_urgent: boolean;
  author: string | null;
  present: string[];
  possible: string[];
  questions: number;
  changed: boolean;
  refusal: { code: string; message: string } | null;
};

/** With `only`, details that are left out are withdrawn. */
type Decision = Details & { state: State; only?: boolean };

/** `from` and `after` name sentences by `refOf`. An empty `after` is the start of the section. */
/** `was` is what the line `from` said when the reader changed it. */
type Rewrite = { section: SectionName; from?: string; was?: string; to: Line[]; after?: string };

/** One thing that a reader did, as data that can wait for the service. */
type Change =
  | Rewrite
  | { finding: string; key?: string; decision: Decision }
  | { field: FieldName; text: string; was?: string }
  | { urgent: boolean }
  | { restore: number }
  | { carry_over: string }
  | { abandon: true }
  | { undo: true };

/** A sentence or a question, in its place in the report. */
type Row = { key: string; section: SectionName; sentence?: Sentence; question?: Question };

/** A finding, and the `key` under which a decision on it is saved. */
type Subject = { finding: string; key: string };

type Place = { image: number; x: number; y: number };

/** What the panel and the film show. */
type Chosen = {
  row?: string;
  subject?: Subject;
  /** The reader has just decided the subject, so Y and N go on to the next question. */
  decided?: boolean;
  /** The question that was answered just before this one was marked. */
  answered?: Subject;
  /** The index of a row that was removed. */
  gap?: number;
  place?: Place;
  panel?: "prior" | "removed" | "versions";
};

/** Words that are being typed: a line, or a field whose text `was` another. */
type Typing =
  | { text: string; section: SectionName; from?: string; after?: string; was: string; field?: undefined }
  | { text: string; field: FieldName; was: string; section?: undefined };

/** What is drawn on the film. A `faint` map is that of a normal sentence. */
type Marks = { regions: Region[]; map?: PatchMap | null; faint?: boolean };

/** To stand upright, a film is turned clockwise and then flipped. */
type Pose = { turns: number; flipped: boolean };

/** A picture as it was sent. `aspect` is a pixel's height over its width; `prior` is a date. */
type Film = Pose & {
  image: number;
  view: string;
  used: boolean;
  columns: number;
  rows: number;
  aspect: number;
  negative: boolean;
  pixels: Uint16Array;
  prior?: string;
};

/** A report to open. With `blank`, a refused study is reported without a draft. */
type Wanted = { study?: string; draft?: string; sample?: boolean; files?: Promise<Blob[]>; blank?: boolean };

export interface Milestone {
  id: number;
  number: number;
  title: string;
  closed: boolean;
  at: number;
}

export interface Release {
  id: number;
  tag: string;
  body: string;
  /** Shown only to members. */
  draft: boolean;
  prerelease: boolean;
  at: number;
  files: ReleaseFile[];
}

export interface ReleaseFile {
  id: number;
  uuid: string;
  name: string;
  content: string;
  link: string | undefined;
}

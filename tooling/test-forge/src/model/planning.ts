export interface Milestone {
  id: number;
  number: number;
  title: string;
  closed: boolean;
  description?: string;
  /** As the forge writes it. */
  due?: string;
  at: number;
}

export interface Release {
  id: number;
  tag: string;
  /** Default: the tag. */
  name?: string;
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
  content: string | Buffer;
  /** Only GitHub has one. */
  label?: string;
  link: string | undefined;
}

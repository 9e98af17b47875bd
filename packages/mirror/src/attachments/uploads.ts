// What a forge package says about its uploads. All else about attachments is the same on every forge.

/** Takes a file as it arrives. */
export interface UploadSink {
  maxBytes: number;
  write(chunk: Buffer): void;
  /** How many bytes are there already. If the server cannot go on from there, `restart` is called before the first `write`. */
  resume?: { offset: number; restart(): void } | undefined;
}

export interface Upload {
  /** The same for every way of linking to this file. The stored file is named by its digest. */
  id: string;
  /** Throws if the file cannot be had. It may try several addresses, but only until it has written. */
  download(sink: UploadSink): Promise<{ contentType: string | undefined }>;
}

export interface Uploads {
  /**
   * Anyone can write a link, so this accepts only the forge's own forms of upload addresses. It makes no
   * request. `link` is absolute or starts with a slash, and has no query.
   */
  find(link: string): Upload | undefined;
  /** Whether a download can use a token. What was refused without one is asked for again once there is one. */
  hasToken: boolean;
}

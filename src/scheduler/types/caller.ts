/** Who asks. A command that has a caller commits an audit entry with its change. */
export interface Caller {
  actor: string;
  /** The stable id of the person, if one has signed in. */
  subject?: string | null;
  /** The DAGs that its token is limited to. */
  dagIds?: ReadonlySet<string> | null;
}

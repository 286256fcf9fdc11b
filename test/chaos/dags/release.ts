// The chaos run deploys by rewriting its copy of this file.
export const RELEASE = 1;

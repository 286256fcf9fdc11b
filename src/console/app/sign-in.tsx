import { type ReactNode, useEffect, useState } from "react";
import { signIn, tokenInLink } from "../data/session.js";
import { useTitle } from "../lib/hooks.js";
import { Callout } from "../ui/callout.js";
import { TextField } from "../ui/fields.js";

function submit(form: FormData): void {
  const text = String(form.get("token")).trim();
  void signIn(tokenInLink(text) ?? text);
}

function useSingleSignOn(): boolean {
  const [offered, setOffered] = useState(false);
  useEffect(() => {
    fetch("/auth/methods")
      .then(async (response) => setOffered((await response.json()).singleSignOn === true))
      .catch(() => {});
  }, []);
  return offered;
}

function beginSingleSignOn(): void {
  location.assign(`/auth/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
}

export function SignIn({ problem }: { problem: string | undefined }): ReactNode {
  useTitle("Sign in");
  const singleSignOn = useSingleSignOn();
  return (
    <main className="sign-in">
      <form action={submit}>
        <img src="/icon.svg" alt="" width={36} height={36} />
        <h1>Sign in to Dagwire</h1>
        {problem && (
          <Callout tone="danger" alert>
            {problem}
          </Callout>
        )}
        {singleSignOn && (
          <button type="button" className="button primary" onClick={beginSingleSignOn}>
            Continue with single sign-on
          </button>
        )}
        {singleSignOn ? (
          <p className="muted">Or paste a token.</p>
        ) : (
          <p className="muted">
            Open the link that <code>dagwire start</code> printed, or paste a token. An admin makes more with{" "}
            <code>dagwire tokens create</code>.
          </p>
        )}
        <TextField label="Token" name="token" type="password" required autoFocus />
        <button type="submit" className={singleSignOn ? "button" : "button primary"}>
          Sign in
        </button>
      </form>
    </main>
  );
}

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { goToSection } from './view.js';

interface FrameProps {
  title: string;
  subtitle?: string;
  redacted: boolean;
  /** Whether a list of clusters lies above this page. */
  hasOverview?: boolean;
  sections?: readonly (readonly [id: string, title: string])[];
  children: ComponentChildren;
}

export function Frame({ title, subtitle, redacted, hasOverview, sections = [], children }: FrameProps): JSX.Element {
  useLayoutEffect(() => {
    document.title = `${title} · retrospan`;
    scrollTo(0, 0);
  }, [title]);
  return (
    <>
      <header class="top">
        <span class="brand">retrospan</span>
        {hasOverview && <a href="#">All clusters</a>}
        <strong>{title}</strong>
        <span class="muted">{subtitle}</span>
        {redacted && (
          <span class="tag" title="Addresses, user names and object names are pseudonyms">
            redacted
          </span>
        )}
        <nav aria-label="Sections">
          {sections.map(([id, name]) => (
            <button onClick={() => goToSection(id)}>{name}</button>
          ))}
        </nav>
      </header>
      <main>{children}</main>
    </>
  );
}

export function Section(props: {
  id: string;
  title: string;
  about?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section id={props.id} tabIndex={-1} aria-label={props.title}>
      <div class="heading">
        <h2>{props.title}</h2>
        <span class="muted">{props.about}</span>
      </div>
      {props.children}
    </section>
  );
}

/** The verdict's first sentence is the headline. */
export function Verdict({ text }: { text: string }): JSX.Element {
  const [headline, rest] = text.split(/(?<=\.) (.*)/s);
  return (
    <div class="verdict">
      <h1>{headline}</h1>
      {rest && <p>{rest}</p>}
    </div>
  );
}

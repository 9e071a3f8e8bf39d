// Reports as the service would give them, and a seeded source of chance.

export function sentence(text, more = {}) {
  return {
    text,
    id: `id-${text}`,
    owner: "draft",
    checked: true,
    coded: true,
    affirms: [],
    denies: [],
    ...more,
  };
}

export function question(finding, position, more = {}) {
  return { id: finding, finding, position, text: `[${finding}?]`, instances: [], ...more };
}

export function report({ findings = [], impression = [], listed = [], sections = {}, ...more } = {}) {
  const lines = (texts) => texts.map((one) => (typeof one === "string" ? sentence(one) : one));
  return {
    urgent: false,
    findings: listed,
    questions: [],
    contradictions: [],
    sections: {
      findings: lines(findings),
      impression: lines(impression),
      recommendations: [],
      addenda: [],
      ...sections,
    },
    ...more,
  };
}

/** A function that gives a whole number below its argument. */
export function chance(seed = 1) {
  let state = seed;
  return (below) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
}

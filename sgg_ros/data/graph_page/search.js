// Answers as sgg_ros.graph.query does, from its tables. A test compares the two.
function makeSearch(data) {
  const nouns = new Map(data.nouns), wordings = new Map(data.wordings), related = new Map(data.related);
  const adjectives = new Map(Object.entries(data.adjectives)), refusals = new Map(data.refusals);
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const wording = new RegExp(` (${[...wordings.keys()].map(literal).join("|")}) `);
  const article = new RegExp(`^(${data.articles.join("|")}) `);
  const casefold = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
  const plain = (text) => (casefold(text).match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
  const find = (name) => nouns.get(name) ?? nouns.get(name.replace(article, ""));

  function describedBy(phrase) {
    const words = (nouns.has(phrase) ? phrase : phrase.replace(article, "")).split(" "), given = [];
    while (words.length > 1 && adjectives.has(words[0]) && !find(words.join(" "))) {
      given.push(adjectives.get(words.shift()));
      if (words.length > 2 && data.joiners.includes(words[0]) && adjectives.has(words[1])) words.shift();
    }
    const noun = find(words.join(" "));
    if (!noun) throw new RangeError(`unknown label "${phrase}"`);
    const sizes = given.filter((word) => data.sizes.includes(word)), colors = given.filter((word) => !sizes.includes(word));
    const hasOne = (node, asked) => !asked.length || Object.values(node.attributes).some((value) => asked.includes(value));
    const fits = (node) => hasOne(node, sizes) && hasOne(node, colors);
    return data.nodes.filter((node) => node.nouns.includes(noun) && fits(node));
  }

  return (text) => {
    const words = plain(text), parts = find(words) ? [words] : words.split(wording);
    const clauses = [];
    for (let at = 1; at < parts.length; at += 2) {
      const refusal = refusals.get(wordings.get(parts[at]));
      if (refusal) throw new RangeError(refusal);
      clauses.push([wordings.get(parts[at]), new Set(describedBy(parts[at + 1]).map((node) => node.id))]);
    }
    return describedBy(parts[0]).filter((node) => {
      let previous = [];
      return clauses.every(([predicate, objects]) => {
        const reached = [node.id, ...previous].flatMap((id) => related.get(`${id} ${predicate}`) ?? []);
        previous = [...new Set(reached)].filter((id) => objects.has(id));
        return previous.length;
      });
    });
  };
}

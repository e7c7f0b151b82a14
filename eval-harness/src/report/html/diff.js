// Words are compared only when a case is opened, so that a large page costs nothing for it.

const words = (text) => Array.from(new Intl.Segmenter("en", { granularity: "word" }).segment(text), (s) => s.segment);

/** For each side, which of its words are in a longest common subsequence of the two. */
function common(old, now) {
  const width = now.length + 1;
  const longest = new Uint16Array((old.length + 1) * width);
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const at = i * width + j;
      longest[at] = old[i] === now[j] ? longest[at + width + 1] + 1 : Math.max(longest[at + width], longest[at + 1]);
    }
  }
  const kept = [new Set(), new Set()];
  for (let i = 0, j = 0; i < old.length && j < now.length; ) {
    if (old[i] === now[j]) {
      kept[0].add(i++);
      kept[1].add(j++);
    } else if (longest[(i + 1) * width + j] >= longest[i * width + j + 1]) i++;
    else j++;
  }
  return kept;
}

/** `list` with each run of words that are not `kept` inside a `tag`. */
function marked(list, kept, tag) {
  const runs = [];
  list.forEach((word, at) => {
    const joinsChanges = word === " " && !kept.has(at - 1) && !kept.has(at + 1);
    const changed = !kept.has(at) || joinsChanges;
    if (runs.at(-1)?.changed === changed) runs.at(-1).text += word;
    else runs.push({ changed, text: word });
  });
  return runs.map(({ changed, text }) => (changed ? make(tag, text) : text));
}

function diff(before, after) {
  const [old, now] = [words(before), words(after)];
  const [keptOld, keptNow] = common(old, now);
  return [marked(old, keptOld, "del"), marked(now, keptNow, "ins")];
}


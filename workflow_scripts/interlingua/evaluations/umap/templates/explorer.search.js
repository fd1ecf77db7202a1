// Searching sentences. Case, the accents of Latin and Greek letters, and the shape of apostrophes do not count.

const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;
const foldedCharacters = new Map();

function foldCharacter(character) {
  if (!foldedCharacters.has(character)) {
    const plain = character.normalize("NFKD").toLowerCase().replace(/(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, "");
    foldedCharacters.set(character, plain.normalize("NFC").replace(/[’‘ʼ`]/, "'").replace("ς", "σ").replace("ß", "ss"));
  }
  return foldedCharacters.get(character);
}

const fold = (text) => Array.from(text, foldCharacter).join("");

// Scripts without spaces show no word's end, so there any place is one.
function joins(before = "", after = "") {
  return [before, after].every((own) => /[\p{L}\p{N}\p{M}]/u.test(own) && !UNSPACED.test(own));
}

// Where a folded query is in a folded text, or -1.
function find(text, query, inParts) {
  let at = text.indexOf(query);
  while (at >= 0 && !inParts && (joins(text[at - 1], query[0]) || joins(query.at(-1), text[at + query.length]))) {
    at = text.indexOf(query, at + 1);
  }
  return at;
}

// The text before, in and after a span of its folded form.
function around(text, start, end) {
  const parts = ["", "", ""];
  let place = 0;
  for (const character of text) {
    const next = place + foldCharacter(character).length;
    parts[next <= start ? 0 : place < end ? 1 : 2] += character;
    place = next;
  }
  return parts;
}

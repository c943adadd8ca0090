// Finds the posts that have all the typed words. The texts come in scripts that call `addPosts`.
"use strict";

const { root, pieces } = document.currentScript.dataset;
const box = document.querySelector("input[name=q]");
const [statusLine, results, more] = ["status", "results", "more"].map((id) => document.getElementById(id));
const PAGE = 30;
// Accents, and the optional points of Hebrew and Arabic. Other scripts' marks are part of the word.
const OPTIONAL = /[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u200b-\u200f]/g;
const PLAIN = {
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", ي: "ی", ك: "ک", "’": "'",
};
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const LETTER = /[\p{L}\p{N}]/u;

const posts = [];
let [words, found, isLoading, lost] = [[], [], true, 0];

function folded(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(OPTIONAL, "");
  return bare.replace(UNPLAIN, (letter) => PLAIN[letter]).normalize("NFC");
}

function addPosts(blog, rows) {
  for (const row of rows) {
    posts.push({ ...row, blog, head: folded(`${row.title} ${row.tags}`), body: folded(row.text) });
  }
}

// Any part of a word counts, as Chinese and Japanese have no spaces. A whole word counts for more.
function weight(text, word) {
  let sum = 0;
  for (let at = text.indexOf(word), n = 0; at >= 0 && n < 20; at = text.indexOf(word, at + 1), n++) {
    const edges = [text[at - 1], text[at + word.length]].filter((next) => !LETTER.test(next ?? ""));
    sum += 5 ** edges.length;
  }
  return Math.log1p(sum);
}

function score(post) {
  let sum = 0;
  for (const word of words) {
    const own = 3 * weight(post.head, word) + weight(post.body, word);
    if (!own) return 0;
    sum += own;
  }
  return sum;
}

// The place in a text that corresponds to a place in its folded form.
function unfolded(text, at) {
  let [low, high] = [0, text.length];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (folded(text.slice(0, middle)).length <= at) low = middle;
    else high = middle - 1;
  }
  return low;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function marked(text) {
  const [plain, parts] = [folded(text), []];
  let done = 0;
  for (let at = 0; at < plain.length; at++) {
    const word = words.find((each) => plain.startsWith(each, at));
    if (!word) continue;
    const [start, end] = [unfolded(text, at), unfolded(text, at + word.length)];
    parts.push(text.slice(done, start), element("mark", {}, text.slice(start, end)));
    [done, at] = [end, at + word.length - 1];
  }
  return [...parts, text.slice(done)];
}

function snippet({ text, body }) {
  const first = words.map((word) => body.indexOf(word)).find((at) => at >= 0) ?? 0;
  const start = Math.max(0, unfolded(text, first) - 60);
  let part = text.slice(start, start + 220);
  if (start) part = "…" + part.replace(/^\S{0,15} /, "");
  return start + 220 < text.length ? part.replace(/ \S{0,15}$/, "") + "…" : part;
}

function showMore() {
  for (const { post } of found.slice(results.children.length, results.children.length + PAGE)) {
    const [href, lang] = [root + encodeURI(post.path), post.language ?? ""];
    const facts = [post.day, !root && post.blog].filter(Boolean).join(" · ");
    results.append(element("li", { dir: "auto" },
      element("a", { href, lang }, ...marked(post.title)),
      element("p", { className: "byline" }, facts),
      element("p", { className: "excerpt", dir: "auto", lang }, ...marked(snippet(post))),
    ));
  }
  more.hidden = results.children.length >= found.length;
}

function search() {
  const typed = folded(box.value).matchAll(/["“”]([^"“”]+)["“”]|[^\s"“”]+/g);
  words = [...typed].map(([word, phrase]) => phrase ?? word);
  found = posts.map((post) => ({ post, score: score(post) })).filter((each) => each.score);
  found.sort((a, b) => b.score - a.score);
  results.replaceChildren();
  showMore();
  const count = `${found.length.toLocaleString("en")} ${found.length === 1 ? "post" : "posts"} found.`;
  const outcome = isLoading ? "Searching…" : found.length ? count : "No post has these words.";
  const warning = lost ? " Some files of this copy are missing, so not all posts were searched." : "";
  statusLine.textContent = words.length ? outcome + warning : "";
}

async function load() {
  let shownAt = -Infinity;
  for (const path of JSON.parse(pieces)) {
    await new Promise((onload) => {
      const onerror = () => onload(lost++);
      document.head.append(element("script", { src: root + encodeURI(path), onload, onerror }));
    });
    if (performance.now() - shownAt > 1000) {
      search();
      shownAt = performance.now();
    }
  }
  isLoading = false;
  search();
}

let pause;
box.addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(() => {
    search();
    history.replaceState(null, "", "?" + new URLSearchParams({ q: box.value })); // for Back
  }, 200);
});
box.form.addEventListener("submit", (event) => {
  event.preventDefault();
  box.blur(); // which puts a phone's keyboard away
});
more.addEventListener("click", showMore);
box.value = new URLSearchParams(location.search).get("q") ?? "";
if (!box.value) box.focus();
load();

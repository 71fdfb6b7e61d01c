// Functions' names: how they are shown, and how they are found.
import { element } from "./dom.js";
import { NONE, functionCount, profile } from "./profile.js";

const SHORT_CLASS_CHARACTERS = 20;

/** @param {string} label */
const leadOf = (label) => (label.startsWith("lambda in ") ? "lambda in " : "");

/**
 * Splits a qualified name at each "::" that is in no bracket, and before any "operator".
 * @param {string} label
 */
function scopesOf(label) {
  const scopes = [];
  let start = leadOf(label).length;
  for (let at = start, depth = 0; at < label.length; at++) {
    if (at === start && /^operator\b/.test(label.slice(at, at + 9))) break;
    if ("<([{".includes(label[at])) depth++;
    else if (">)]}".includes(label[at])) depth--;
    else if (depth === 0 && label.startsWith("::", at)) {
      scopes.push(label.slice(start, at));
      start = ++at + 1;
    }
  }
  return [...scopes, label.slice(start)];
}

/**
 * The end of a C++ name says the most, so the function and a short class come before the other scopes.
 * @param {number} fn
 * @param {boolean} isInlined
 */
export function nameElement(fn, isInlined = false) {
  const label = profile.functions.label[fn], scopes = scopesOf(label);
  const end = scopes.splice(scopes[scopes.length - 2]?.length <= SHORT_CLASS_CHARACTERS ? -2 : -1);
  const name = element("span", "name", leadOf(label) + end.join("::"));
  if (isInlined) name.prepend(element("span", "tag", "inlined"), " ");
  if (scopes.length) name.append(" ", element("span", "scope", scopes.join("::")));
  name.title = profile.functions.name[fn];
  return name;
}

/**
 * Outer scopes give way until the name fits.
 * @param {number} fn
 * @param {number} characters
 */
export function fittedLabel(fn, characters) {
  if (fn === NONE) return "all";
  const label = profile.functions.label[fn];
  if (label.length <= characters) return label;
  const scopes = scopesOf(label);
  const lengthToParameters = () => scopes.join("::").replace(/\([^()]*\)[^()]*$/, "").length;
  while (scopes.length > 1 && lengthToParameters() > characters) scopes.shift();
  return leadOf(label) + scopes.join("::");
}

/** @param {string} name */
const squeezed = (name) => name.toLowerCase().replace(/\s+/g, "");

/**
 * As people type it: "std::string::append", without template arguments, ABI tags or unspoken namespaces.
 * @param {string} name
 */
function plainName(name) {
  let plain = squeezed(name);
  if (!/[<[]|::__|\)::|basic_string/.test(plain)) return plain;
  plain = plain.replace(/\[abi:\w+\]|\b__(cxx11|1)::|\(anonymousnamespace\)::|\bbasic_(?=string\b)/g, "");
  for (let before = ""; before !== plain; ) {
    before = plain;
    plain = plain.replace(/(?<!^|operator<?)<[^<>]*>/g, "");
  }
  return plain;
}

/** @type {string[][]} */
const searchedForms = [];

// A full name holds every type that it mentions, so it is tried only when no short one matches.
/** @type {[string[], (name: string) => string][]} */
const SEARCHES = [
  [profile.functions.label, squeezed],
  [profile.functions.name, squeezed],
  [profile.functions.symbol, squeezed],
];

/**
 * @param {string} name
 * @param {string[]} pieces
 */
function holdsInOrder(name, pieces) {
  let at = 0;
  for (const piece of pieces) {
    at = name.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return true;
}

/**
 * Marks the functions that begin in a file, or on one line of it. A lambda has that in its label.
 * @param {string} place "main.cpp" or "src/main.cpp:25"
 * @param {Uint8Array} matches
 */
function markPlace(place, matches) {
  const [, name = "", line] = /^(.*\..*?)(?::(\d+))?$/.exec(place) ?? [], { functions } = profile;
  const isWanted = profile.files.map(({ path }) => `/${path}`.endsWith(`/${name}`));
  if (!isWanted.includes(true)) return false;
  functions.file.forEach((file, fn) => {
    const beginsThere = isWanted[file] && (!line || functions.line[fn] === Number(line));
    matches[fn] = Number(beginsThere || functions.label[fn].includes(line ? `${place})` : `${place}:`));
  });
  return matches.includes(1);
}

/**
 * 1 for each function that the text finds; null if there is no text.
 * @param {string} typed
 */
export function findFunctions(typed) {
  const text = typed.trim().replace(/^\.\.\./, ""); // a narrow terminal cuts names so
  if (!text) return null;
  const matches = new Uint8Array(functionCount);
  if (markPlace(text, matches)) return matches;
  /** @param {number} index @param {string[]} names @param {(name: string) => string} form */
  const mark = (index, names, form) => {
    if (!searchedForms[index]) searchedForms[index] = names.map(form);
    const pieces = form(text).split(/(?<!operator)\*/);
    searchedForms[index].forEach((name, fn) => (matches[fn] = Number(holdsInOrder(name, pieces))));
    return matches.includes(1);
  };
  // Template arguments that were typed are meant, unless nothing has them.
  const plainly = () => mark(SEARCHES.length, profile.functions.label, plainName);
  const exactly = () => SEARCHES.some(([names, form], index) => mark(index, names, form));
  (/<[^>]/.test(text) ? [exactly, plainly] : [plainly, exactly]).some((search) => search());
  return matches;
}

/**
 * Whether the text is all of a function's name, but for its outer scopes.
 * @param {number} fn
 * @param {string} text
 */
export function isNamed(fn, text) {
  const label = profile.functions.label[fn];
  return !leadOf(label) && `::${plainName(label).split(/[([]/)[0]}`.endsWith(`::${plainName(text)}`);
}

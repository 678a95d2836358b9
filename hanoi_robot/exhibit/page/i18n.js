// The page's words, in the languages that the server has. An entry may hold {slots}, and may be an
// object of plural forms, from which the slot `count` chooses. A slot's value may be another entry:
// {key, slots}. What a language lacks is taken from English.

import { request } from "./api.js";

export const YEAR_S = 365.25 * 86400;
const TIME_UNITS = [
  ["year", YEAR_S],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];
const MILLION = 1e6;

// English is a file of the page, so that it has words even while the API does not answer.
const shipped = await (await fetch("/page/text/en.json")).json();
let catalogue = {
  languages: { en: { name: shipped.language, locale: "en", texts: shipped } },
  flaws: [],
};
let words = catalogue.languages.en;
await loadLanguages();

/** Fetch the languages as their files are now. Return whether that worked; if not, keep the old. */
export async function loadLanguages() {
  const fetched = await request("GET", "/languages").catch(() => null);
  catalogue = fetched ?? catalogue;
  return fetched !== null;
}

/** Return the codes of all usable languages. */
export const allLanguages = () => Object.keys(catalogue.languages);

/** Return what is wrong with the museum's language files, as the API lists it. */
export const languageFlaws = () => catalogue.flaws;

/** Return the usable ones of the languages that staff have chosen, or else just English. */
export function offeredLanguages(state) {
  const chosen = state?.appearance.languages ?? [];
  const usable = chosen.filter((code) => code in catalogue.languages);
  return usable.length ? usable : ["en"];
}

/** Return a language's name in that language, or its code if its file is gone. */
export const languageName = (code) => catalogue.languages[code]?.name ?? code;

/** Return a language's BCP 47 tag, such as "zh-Hans". */
export const localeOf = (code) => catalogue.languages[code]?.locale ?? code;

/** Return whether there is a text for a key. */
export const hasText = (key) => key in catalogue.languages.en.texts;

/** Use this language for all texts and formats from now on, or English if it is not usable. */
export function setLanguage(code) {
  words = catalogue.languages[code] ?? catalogue.languages.en;
  const root = document.documentElement;
  if (root.lang === words.locale) return;
  const locale = new Intl.Locale(words.locale);
  root.lang = words.locale;
  root.dir = (locale.getTextInfo?.() ?? locale.textInfo)?.direction ?? "ltr";
}

/** Translate: return the text for a key with its slots filled in, or throw if either is missing. */
export function t(key, slots = {}) {
  if (key in words.texts) return fillIn(words, key, slots);
  const english = fillIn(catalogue.languages.en, key, slots);
  return document.dir === "rtl" ? asLeftToRight(english) : english;
}

/** Return a text between the marks that keep its numbers and its full stop in their places. */
const asLeftToRight = (text) => `\u2066${text}\u2069`;

/** Return one language's text for a key, with its slots filled in. */
function fillIn({ texts, locale }, key, slots) {
  const entry = texts[key];
  if (entry === undefined) throw new Error(`There is no text for ${key}`);
  const template = entry.other ? pluralForm(entry, locale, slots.count) : entry;
  return template.replace(/\{(\w+)\}/g, (_, slot) => {
    const value = slots[slot];
    if (value === undefined) throw new Error(`The text ${key} needs a value for ${slot}`);
    if (value.key) return t(value.key, value.slots);
    return typeof value === "string" ? value : formatNumber(value);
  });
}

/** Return the text for a key, or `fallback` if there is none, as for a newer server's code. */
export const textOr = (key, fallback) => (hasText(key) ? t(key) : fallback);

/** Return the one of an entry's plural forms that suits `count`, by its language's rules. */
const pluralForm = (forms, locale, count) =>
  forms[new Intl.PluralRules(locale).select(Number(count))] ?? forms.other;

/** Return the present language's first day of the week, where 1 is Monday. */
export function firstWeekday() {
  const locale = new Intl.Locale(words.locale);
  return (locale.getWeekInfo?.() ?? locale.weekInfo)?.firstDay ?? 1;
}

/** Return the short name of a weekday, where 1 is Monday, as 1 January 2024 was. */
export const weekdayName = (day) => formatDate(`2024-01-0${day}T12:00`, { weekday: "short" });

export const formatDateRange = (first, last, options) =>
  new Intl.DateTimeFormat(words.locale, options).formatRange(first, last);
export const formatNumber = (value, options) => value.toLocaleString(words.locale, options);
export const formatDate = (when, options) => new Date(when).toLocaleString(words.locale, options);
export const formatList = (items) => new Intl.ListFormat(words.locale).format(items);
export const twoDigits = (value) => String(value).padStart(2, "0");

/** Return a time as minutes and seconds: "2:05". */
export const formatMinutes = (seconds) =>
  `${Math.floor(seconds / 60)}:${twoDigits(Math.floor(seconds % 60))}`;

/** Return a time in the largest unit that suits it, to two figures: "1.1 trillion years". */
export function formatDuration(seconds) {
  const [unit, unitS] = TIME_UNITS.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  const count = Number((seconds / unitS).toPrecision(2));
  const notation = count >= MILLION ? "compact" : "standard";
  const options = { notation, compactDisplay: "long", maximumSignificantDigits: 2 };
  const amount = formatNumber(count, options);
  // Any number of millions takes the form of one million: "1,1 billion d’années".
  return t(`time.${unit}`, { count: Math.min(count, MILLION), amount });
}

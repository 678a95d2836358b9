// The page's words, from text/LANGUAGE.json. An entry may hold {slots}, and may be an object of
// plural forms, from which the slot `count` chooses. A slot's value may be another entry: {key}.

export const LANGUAGES = ["en", "zh"];
export const YEAR_S = 365.25 * 86400;
const TIME_UNITS = [
  ["year", YEAR_S],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

const texts = Object.fromEntries(await Promise.all(LANGUAGES.map(fetchTexts)));
let words = texts.en;

/** Fetch a language's file, and return the pair [language, entries]. */
async function fetchTexts(language) {
  const reply = await fetch(`/page/text/${language}.json`);
  return [language, await reply.json()];
}

/** Return a language's name, in that language. */
export const languageName = (language) => texts[language].language;

/** Return a language's BCP 47 tag, such as "zh-Hans". */
export const localeOf = (language) => texts[language].locale;

/** Return whether the present language has a text for a key. */
export const hasText = (key) => key in texts.en;

/** Use this language for all texts and formats from now on. */
export function setLanguage(language) {
  words = texts[language];
  document.documentElement.lang = words.locale;
}

/** Translate: return the text for a key with its slots filled in, or throw if either is missing. */
export function t(key, slots = {}) {
  const entry = words[key] ?? texts.en[key];
  if (entry === undefined) throw new Error(`${words.locale} has no text for ${key}`);
  const template = entry.other ? pluralForm(entry, slots.count) : entry;
  return template.replace(/\{(\w+)\}/g, (_, slot) => {
    const value = slots[slot];
    if (value === undefined) throw new Error(`The text ${key} needs a value for ${slot}`);
    if (value.key) return t(value.key);
    return typeof value === "string" ? value : formatNumber(value);
  });
}

/** Return the text for a key, or `fallback` if there is none, as for a newer server's code. */
export const textOr = (key, fallback) => (hasText(key) ? t(key) : fallback);

/** Return the one of an entry's plural forms that suits `count`. */
const pluralForm = (forms, count) =>
  forms[new Intl.PluralRules(words.locale).select(Number(count))] ?? forms.other;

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
  const count = seconds / unitS;
  const notation = count >= 1e6 ? "compact" : "standard";
  const options = { notation, compactDisplay: "long", maximumSignificantDigits: 2 };
  return t(`time.${unit}`, { count, amount: formatNumber(count, options) });
}

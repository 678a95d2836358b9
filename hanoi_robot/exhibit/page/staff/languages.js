// The staff's choice of languages, and what is wrong with the museum's own language files.

import { allLanguages, languageFlaws, languageName, localeOf, t } from "../i18n.js";
import { page } from "../store.js";
import { button } from "../widgets.js";
import { buttonRow, dropDown, editSetting, shownSettings, toggled } from "./fields.js";
import { h } from "/web/dom.js";

const KEYS_NAMED = 5;

/** Return the fields for the first language, and for those that visitors can switch to. */
export function languageFields() {
  const { language: first, languages: chosen } = shownSettings();
  const languageButton = (code) => {
    const isOffered = code === first || chosen.includes(code);
    const props = { enabled: code !== first, "aria-pressed": String(isOffered) };
    const toggle = () => editSetting("languages", toggled(chosen, code));
    return button(languageName(code), toggle, { lang: localeOf(code), ...props });
  };
  // One whose file has gone is listed too, so that it can be taken off.
  const codes = [...new Set([...allLanguages(), ...page.staff.settings.languages, ...chosen])];
  return [
    dropDown("language", allLanguages(), languageName),
    buttonRow("languages", codes.map(languageButton)),
    h("p", t("languages.unchecked")),
    ...languageWarnings(),
  ];
}

/** Return a warning for each language file that is skipped, in whole or in part. */
export function languageWarnings() {
  return languageFlaws().map(({ file, kind, line, keys }) => {
    const named = keys.length > KEYS_NAMED ? [...keys.slice(0, KEYS_NAMED), "…"] : keys;
    const slots = { file, line: String(line), count: keys.length, keys: named.join(", ") };
    return h("p.warning", t(`flaw.${kind}`, slots));
  });
}

// anywidget and a saved page each take one script, in which a relative import has no base URL.
// frontend.py therefore sends the modules' sources with this function, which links them.

/**
 * Return the widget that the last of `sources` exports. Each module follows those that it imports.
 * @param {Record<string, string>} sources By file name.
 */
export function loadWidget(sources) {
  const urls = new Map();
  for (const [name, source] of Object.entries(sources)) {
    const linked = source.replace(
      / from "\.\/(\w+\.js)";/g,
      (_, file) => ` from "${urls.get(file)}";`,
    );
    urls.set(name, URL.createObjectURL(new Blob([linked], { type: "text/javascript" })));
  }
  // Not awaited here: anywidget abandons a script that takes over 2 s, as it can during Run All.
  const imported = import([...urls.values()].at(-1)).finally(() =>
    urls.forEach(URL.revokeObjectURL),
  );
  return {
    render: async (/** @type {unknown} */ context) => (await imported).default.render(context),
  };
}

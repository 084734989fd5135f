// Lists, shows or closes the tabs of running browsers. Arguments: list [Safari] | show TAB | close TAB | run TAB SCRIPT,
// where TAB is an app, a window's id, an index and the address that the tab must still have.
function run([verb, appName, windowId, index, url, script]) {
  const browsers = ["Safari", "Google Chrome", "Brave Browser", "Microsoft Edge", "Chromium"];
  const isRunning = (name) => {
    try {
      return Application(name).running();
    } catch (notInstalled) {
      return false;
    }
  };
  if (verb === "list") {
    const found = [];
    for (const app of browsers.filter(isRunning)) {
      // Safari does not say which of its windows are private.
      if (app === "Safari" && appName !== app) {
        found.push(null);
        continue;
      }
      for (const window of Application(app).windows()) {
        try {
          if (app !== "Safari" && window.mode() === "incognito") continue;
          const titles = app === "Safari" ? window.tabs.name() : window.tabs.title();
          window.tabs.url().forEach((url, index) => {
            found.push({ app, window: String(window.id()), index, title: titles[index] || "", url: url || "" });
          });
        } catch (error) {
          // A settings window has no tabs, but a refusal or a time-out must not look like none.
          if ([-1743, -1712].includes(error.errorNumber)) throw error;
        }
      }
    }
    return JSON.stringify(found);
  }
  if (!isRunning(appName)) return "false";
  const app = Application(appName);
  const window = app.windows().find((window) => String(window.id()) === windowId);
  const urls = window ? window.tabs.url() : [];
  // Closing a tab renumbers those after it.
  const at = urls[Number(index)] === url ? Number(index) : urls.indexOf(url);
  if (at < 0) return "false";
  if (verb === "run") {
    const tab = window.tabs[at];
    const result = appName === "Safari" ? app.doJavaScript(script, { in: tab }) : tab.execute({ javascript: script });
    return JSON.stringify(typeof result === "string" ? result : JSON.stringify(result) || "(no result)");
  }
  if (verb === "close") {
    window.tabs[at].close();
    return "true";
  }
  if (appName === "Safari") window.currentTab = window.tabs[at];
  else window.activeTabIndex = at + 1;
  // Reordering leaves a minimised window in the Dock.
  if (appName === "Safari") window.miniaturized = false;
  else window.minimized = false;
  window.index = 1;
  app.activate();
  return "true";
}

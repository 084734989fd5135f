// Runs the script that standard input holds, with its values, so that neither shows in `ps`.
ObjC.import("Foundation");
function run() {
  const input = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
  const { language, script, values } = JSON.parse($.NSString.alloc.initWithDataEncoding(input, $.NSUTF8StringEncoding).js);
  if (language === "JavaScript") return new Function("values", `${script}\nreturn run(values);`)(values);
  const host = Application.currentApplication();
  host.includeStandardAdditions = true;
  return host.runScript(script, values.length > 0 ? { withParameters: values, in: language } : { in: language });
}

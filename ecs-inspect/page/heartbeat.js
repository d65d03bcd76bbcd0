// A hidden tab's timers slow down, and a worker's do not. This keeps a pause and the history while the tab is open.

setInterval(() => fetch("api", { method: "POST", body: '{"status":{}}' }).catch(() => {}), 1500);

// Under `bayesnb serve --watch`: reload after each good build, and show why one failed.
(() => {
  let build;
  const notice = document.createElement("pre");
  notice.id = "bayesnb-watch";
  notice.setAttribute("role", "status");
  notice.style.cssText =
    "position: fixed; inset: auto 0 0; z-index: 9999; max-height: 45vh; margin: 0;" +
    "padding: 0.75rem 1rem; overflow: auto; white-space: pre-wrap; color: #fff; border-radius: 0";

  async function look() {
    const status = await fetch("/watch.json")
      .then((reply) => reply.json())
      .catch(() => null);
    build ??= status?.build;
    if (status && status.build !== build) return location.reload();
    const message = status ? status.message : "The server has stopped.";
    if (message !== notice.textContent) {
      notice.textContent = message;
      notice.style.background = status?.failed ? "#7a1414" : "#1d232b";
      if (message) document.body.append(notice);
      else notice.remove();
    }
    setTimeout(look, status ? 100 : 2000);
  }
  look();
})();

// Draws each chart from its embedded options, in which a colour is the name of a CSS variable.
"use strict";

(() => {
  function themed(json) {
    const style = getComputedStyle(document.documentElement);
    const resolve = (key, value) =>
      /color$/i.test(key) && String(value).startsWith("--") ? style.getPropertyValue(value).trim() : value;
    const textStyle = { fontFamily: getComputedStyle(document.body).fontFamily };
    return { ...JSON.parse(json, resolve), textStyle, animation: false };
  }

  function chooseDomain(domain) {
    const select = document.querySelector("select[name=domain]");
    if (!select) return;
    select.value = select.value === domain ? "" : domain;
    select.dispatchEvent(new Event("input", { bubbles: true }));
    select.closest("section").scrollIntoView({ block: "nearest" });
  }

  for (const source of document.querySelectorAll(".chart > script")) {
    const canvas = caduceus.element("div", { className: "canvas" });
    canvas.setAttribute("aria-hidden", "true"); // the plain form beside it is there for screen readers
    source.after(canvas);
    const chart = echarts.init(canvas);
    const draw = () => chart.setOption(themed(source.textContent), true);
    chart.on("click", ({ data }) => data?.domain && chooseDomain(data.domain));
    addEventListener("themechange", draw);
    matchMedia("print").addEventListener("change", draw);
    new ResizeObserver(() => chart.resize()).observe(canvas);
    draw();
  }
})();

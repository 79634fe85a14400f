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

  // A treemap's labels are buttons, which a keyboard reaches. One that does not fit on its tile stands below the map.
  function labelWithButtons(series, buttons) {
    series.label = { ...series.label, color: "transparent", formatter: ".", padding: 0, overflow: "none" };
    series.visibleMin = 0;
    series.labelLayout = ({ dataIndex, rect }) => {
      const button = buttons.get(series.data[dataIndex - 1]?.domain); // the first is the root
      if (button) placeOnTile(button, rect);
      return {};
    };
  }

  function placeOnTile(button, { x, y, width, height }) {
    const item = button.parentElement;
    item.className = "on-tile";
    Object.assign(item.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    if (button.scrollWidth > button.clientWidth || button.scrollHeight > button.clientHeight) takeOffTile(button);
  }

  function takeOffTile(button) {
    button.parentElement.className = "";
    button.parentElement.style.cssText = "";
  }

  for (const source of document.querySelectorAll(".chart > script")) {
    const canvas = caduceus.element("div", { className: "canvas" });
    canvas.setAttribute("aria-hidden", "true"); // the plain form beside it is there for screen readers
    source.after(canvas);
    const tiles = [...source.parentElement.querySelectorAll("[data-tile]")];
    const buttons = new Map(tiles.map((button) => [button.dataset.tile, button]));
    const chart = echarts.init(canvas);
    const draw = () => {
      const options = themed(source.textContent);
      if (buttons.size) labelWithButtons(options.series[0], buttons);
      chart.setOption(options, true);
    };
    chart.on("click", ({ data }) => buttons.get(data?.domain)?.click());
    addEventListener("themechange", draw);
    matchMedia("print").addEventListener("change", draw);
    new ResizeObserver(() => {
      buttons.forEach(takeOffTile);
      chart.resize();
    }).observe(canvas);
    draw();
  }
})();

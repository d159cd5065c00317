import { html } from "./markup.ts";

/** Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, and a grey. */
export const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#59636e"];
export const [BLUE, ORANGE] = PALETTE;
export const GREY = PALETTE[6];

export const STYLE = html`<style>
:root{--ink:#1c2329;--soft:#59636e;--rule:#dfe3e7;--wash:#f4f6f8;color-scheme:light}
*{box-sizing:border-box}
body{max-width:1160px;margin:0 auto;padding:40px clamp(16px,4vw,40px);color:var(--ink);background:#fff;
  font:15px/1.5 -apple-system,"Segoe UI",Roboto,Helvetica,Arial,sans-serif;overflow-wrap:anywhere;
  -webkit-text-size-adjust:100%}
h1,h2,.findings{font-family:Charter,"Iowan Old Style",Georgia,"Liberation Serif",serif}
h1{margin:0;font-size:32px;line-height:1.2}
h2{margin:0 0 20px;font-size:25px}
h3{margin:0;font-size:15px}
h4{margin:0 0 2px;font-size:13px}
p{margin:0 0 10px}
a{color:${BLUE};text-decoration:none}
code{font:12px ui-monospace,Menlo,Consolas,monospace}
.brand{margin:0 0 4px;color:${BLUE};font-size:12px;font-weight:600;letter-spacing:.1em;text-transform:uppercase}
header>p:last-child,footer,.note{color:var(--soft)}
.opening{display:grid;grid-template-columns:3fr 2fr;gap:12px 48px;margin:22px 0 12px;align-items:start}
.findings{font-size:17px;line-height:1.45}
.tiles{display:grid;grid-template-columns:1fr 1fr;gap:8px}
.tiles p{margin:0;padding:12px 14px;border-radius:4px;background:var(--wash);color:var(--soft);font-size:13px;
  line-height:1.3}
.tiles b{display:block;color:var(--ink);font-size:24px;font-weight:600}
.warning{padding:8px 12px;border-left:3px solid ${ORANGE};background:${ORANGE}12;font-size:14px}
nav{display:flex;flex-wrap:wrap;gap:4px 24px;font-size:14px}
section,footer{margin-top:28px;padding-top:20px;border-top:1px solid var(--ink)}
section+section{margin-top:48px}
footer{border-color:var(--rule);font-size:12px}
.figures{display:grid;grid-template-columns:repeat(2,minmax(0,1fr));gap:36px 48px}
.wide,.note{grid-column:1/-1}
.note{margin:0}
figure{display:grid;grid-row:span 2;grid-template:subgrid/minmax(0,1fr);gap:0;margin:0;break-inside:avoid}
figcaption p{max-width:760px;color:var(--soft);font-size:13px;line-height:1.4}
.panels{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,310px),1fr));gap:20px 36px}
.panels>div{min-width:0}
summary{margin:10px 0 6px;color:${BLUE};font-size:13px;cursor:pointer}
details>p{color:var(--soft);font-size:12px}
.legend{display:flex;flex-wrap:wrap;gap:0 16px;margin-bottom:6px;font-size:12px}
.legend i{display:inline-block;width:16px;margin-right:6px;border-top:3px solid;vertical-align:middle}
.legend .dashed{border-top:2px dashed}
.unit{color:var(--soft);font-size:11px}
.unit:last-child{text-align:center}
.plot{padding:10px 6px 22px 44px}
.plot svg{display:block;overflow:visible}
text{fill:var(--soft);font-size:11px}
line{stroke:var(--rule);shape-rendering:crispEdges}
line.zero{stroke:#8b949e}
.marks line{stroke:currentColor}
circle{fill:currentColor}
path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round;
  vector-effect:non-scaling-stroke}
.dashed path{stroke-dasharray:4 4}
.strip path{stroke-linecap:butt;stroke-width:.72;vector-effect:none}
.options{columns:2 150px;font-size:13px}
.options p{margin:0 0 3px;break-inside:avoid}
.options code{color:var(--soft)}
.scroll{overflow-x:auto}
div+.scroll{margin-top:12px}
table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;overflow-wrap:normal}
th,td{padding:3px 0 3px 12px;text-align:right}
td{border-top:1px solid var(--rule);white-space:nowrap}
th{color:var(--soft);font-size:12px;font-weight:400;line-height:1.25;vertical-align:bottom}
tr>:first-child{padding-left:0;text-align:left}
.clip{display:block;max-width:min(260px,36vw);overflow:hidden;text-overflow:ellipsis}
.prose th,.prose td{text-align:left;vertical-align:top;white-space:normal}
.prose td+td{overflow-wrap:anywhere}
th div{text-align:center}
td:has(.track){width:32%}
.track{position:relative;min-width:64px;height:14px}
.track *{position:absolute;top:2px;height:10px;background:currentColor}
.track hr{top:-4px;width:1px;height:22px;margin:0;border:0;background:#8b949e}
.track u{top:6px;height:2px}
.track b{top:3px;width:8px;height:8px;margin-left:-4px;border-radius:50%}
.heat td,.heat th{padding:0;border:1px solid #fff;font-size:12px;text-align:center}
.heat tr>:first-child{width:1%;padding-right:8px;text-align:left;white-space:nowrap}
.heat td div{min-width:34px;padding:3px 2px}
.panels .heat td,.panels .heat th{font-size:11px}
.panels .heat td div{min-width:21px;padding:1px 0}
@media (max-width:800px){body{padding-top:24px}h1{font-size:26px}.opening,.figures{grid-template-columns:minmax(0,1fr)}
  th,td{padding-left:8px}}
@media print{*{print-color-adjust:exact}nav{display:none}}
</style>`;

import { html } from "./markup.ts";

/** After Okabe and Ito's colours, which stay apart under the common kinds of colour blindness, and a grey. */
export const PALETTE = ["blue", "orange", "green", "pink", "gold", "sky", "soft"].map((name) => `var(--${name})`);
export const [BLUE, ORANGE, GREEN, PINK] = PALETTE;
export const GREY = PALETTE[6];

export const STYLE = html`<style>
:root{--paper:#fff;--ink:#1c2329;--soft:#59636e;--rule:#dfe3e7;--axis:#8b949e;--wash:#f4f6f8;--blue:#0072b2;--orange:#c25400;
  --green:#00805e;--pink:#b85c91;--gold:#b87900;--sky:#3a9ad1;--pale:#9fcdea;color-scheme:light}
@media screen and (prefers-color-scheme:dark){:root{--paper:#12171c;--ink:#e8ecef;--soft:#a3adb8;--rule:#303942;--axis:#76818c;
  --wash:#1d242b;--blue:#4fa8e8;--orange:#f58a3c;--green:#3cc9a0;--pink:#e594c1;--gold:#e8c14a;--sky:#b5e0f7;--pale:#2b5673;color-scheme:dark}}
*{box-sizing:border-box}
body{max-width:1160px;margin:0 auto;padding:40px clamp(16px,4vw,40px);color:var(--ink);background:var(--paper);
  font:15px/1.5 -apple-system,"Segoe UI",Roboto,Helvetica,Arial,sans-serif;overflow-wrap:anywhere;
  -webkit-text-size-adjust:100%}
h1,h2,.findings{font-family:Charter,"Iowan Old Style",Georgia,"Liberation Serif",serif}
h1{margin:0;font-size:32px;line-height:1.2}
h2{margin:0 0 10px;font-size:25px}
h3{margin:0;font-size:15px}
h4{margin:0 0 2px;font-size:13px}
p{margin:0 0 10px}
a{color:${BLUE};text-decoration:none}
code{font:12px ui-monospace,Menlo,Consolas,monospace}
.brand{margin:0 0 4px;color:${BLUE};font-size:12px;font-weight:600;letter-spacing:.1em;text-transform:uppercase}
header>p:last-child,footer,.note{color:var(--soft)}
.verdicts{display:grid;grid-template-columns:repeat(auto-fit,minmax(160px,1fr));gap:8px;margin:22px 0 14px}
.verdicts a{padding:10px 14px;border-left:4px solid var(--tone);border-radius:4px;background:var(--wash);color:var(--soft);
  font-size:13px;line-height:1.3}
.verdicts span{display:block;color:var(--ink);font-weight:600}
.verdicts b{display:block;margin:2px 0;color:var(--tone);font-size:22px;font-weight:600}
.verdicts a:hover span{text-decoration:underline}
[data-answer]{--tone:var(--soft)}
[data-answer=Yes]{--tone:var(--green)}
[data-answer=Partly]{--tone:var(--blue)}
[data-answer=No]{--tone:var(--orange)}
.findings{max-width:820px;margin:0 0 18px;font-size:17px;line-height:1.45}
header+main>.findings{margin-top:18px}
.warning{padding:8px 12px;border-left:3px solid ${ORANGE};background:var(--wash);font-size:14px}
section,footer{margin-top:28px;padding-top:18px;border-top:1px solid var(--ink)}
footer{border-color:var(--rule);font-size:12px}
.figures{display:grid;grid-template-columns:repeat(2,minmax(0,1fr));gap:36px 48px}
.wide,.note{grid-column:1/-1}
.note{margin:0}
figure{display:grid;grid-row:span 2;grid-template:subgrid/minmax(0,1fr);gap:0;margin:0}
figcaption p{max-width:760px;color:var(--soft);font-size:13px;line-height:1.4}
.panels{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(100%,310px),1fr));gap:20px 36px}
.panels>div{min-width:0}
summary{margin:10px 0 6px;color:${BLUE};font-size:13px;cursor:pointer}
.more>summary{margin:14px 0 0;font-size:14px}
.more[open]>summary{margin-bottom:18px}
.verdicts small{font-size:inherit}
figcaption code{white-space:nowrap}
td summary{margin:0;white-space:nowrap}
details>p{color:var(--soft);font-size:12px}
.legend{display:flex;flex-wrap:wrap;gap:0 16px;margin-bottom:6px;font-size:12px}
.legend i{display:inline-block;width:16px;margin-right:6px;border-top:3px solid;vertical-align:middle}
.legend .dashed{border-top:2px dashed}
.unit{color:var(--soft);font-size:11px}
.unit:last-child{text-align:center}
.plot{position:relative;margin:10px 8px 22px 46px;touch-action:pan-y;outline-offset:4px}
.plot:not(:hover,:focus)>:is(.cursor,output),output:empty{display:none}
.cursor{position:absolute;top:0;bottom:0;border-left:1px solid var(--soft);pointer-events:none}
output{position:absolute;z-index:1;top:0;max-width:100%;padding:5px 8px;border:1px solid var(--axis);border-radius:4px;
  background:var(--paper);font-size:12px;line-height:1.35;font-variant-numeric:tabular-nums;pointer-events:none}
output.left{left:-40px}
output.right{right:0}
output small{margin-left:6px;color:var(--soft)}
output p{display:flex;align-items:center;gap:6px;margin:0}
output p b{margin-left:auto;padding-left:8px;white-space:nowrap}
output i{flex:none;width:10px;border-top:3px solid}
.plot svg{display:block;overflow:visible}
text{fill:var(--soft);font-size:11px}
line{stroke:var(--rule);shape-rendering:crispEdges}
line.zero{stroke:var(--axis)}
.marks line{stroke:currentColor}
circle{fill:currentColor}
path{fill:none;stroke:currentColor;stroke-width:1.5;stroke-linejoin:round;stroke-linecap:round;
  vector-effect:non-scaling-stroke}
.dashed path{stroke-dasharray:4 4}
.strip path{stroke-linecap:butt;stroke-width:.72;vector-effect:none}
.options{columns:2 150px;font-size:13px}
.options p{margin:0 0 3px;break-inside:avoid}
.options code{color:var(--soft)}
.scroll{overflow-x:auto;background:linear-gradient(to left,var(--paper) 14px,#0000) right/28px 100% no-repeat local,
  linear-gradient(to left,var(--axis),#0000) right/8px 100% no-repeat}
.list{columns:250px;margin:0 0 8px;font-size:12px;white-space:pre-line}
.terms{columns:2 320px;gap:48px;font-size:13px}
.terms p{break-inside:avoid}
div+.scroll{margin-top:12px}
table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;overflow-wrap:normal}
th,td{padding:3px 0 3px 12px;text-align:right}
td{border-top:1px solid var(--rule);white-space:nowrap}
th{color:var(--soft);font-size:12px;font-weight:400;line-height:1.25;vertical-align:bottom}
tr>:first-child{padding-left:0;text-align:left}
.label{display:block;width:max-content;max-width:min(260px,40vw);white-space:normal;overflow-wrap:anywhere}
.prose th,.prose td{text-align:left;vertical-align:top;white-space:normal}
.prose td+td{overflow-wrap:anywhere}
th div{text-align:center}
td:has(.track){width:32%}
.track{position:relative;min-width:64px;height:14px}
.track *{position:absolute;top:2px;height:10px;background:currentColor}
.track hr{top:-4px;width:1px;height:22px;margin:0;border:0;background:var(--axis)}
.track u{top:6px;height:2px}
.track b{top:3px;width:8px;height:8px;margin-left:-4px;border-radius:50%}
.heat td,.heat th{padding:0;border:1px solid var(--paper);font-size:12px;text-align:center}
.heat th{padding:0 3px}
.heat tr>:first-child{width:1%;padding-right:8px;text-align:left;white-space:nowrap}
.heat td div{min-width:34px;padding:3px 2px;background:color-mix(in srgb,var(--tone) calc(var(--depth)*48%),var(--paper))}
.over{--tone:var(--blue)}
.under{--tone:var(--orange)}
.panels .heat td,.panels .heat th{font-size:11px}
.panels .heat td div{min-width:21px;padding:1px 0}
@media (max-width:800px){body{padding-top:16px}h1{font-size:24px}h2{font-size:22px}header>p:last-child{font-size:13px}
  .figures{grid-template-columns:minmax(0,1fr)}th,td{padding-left:8px}}
@media screen and (max-width:560px){.verdicts{grid-template-columns:1fr;gap:5px;margin-top:10px}.findings{font-size:16px}
  .verdicts a{display:grid;grid-template-columns:1fr auto;align-items:baseline;gap:0 8px;padding:6px 10px}
  .verdicts b{margin:0;font-size:16px}.verdicts small{grid-column:1/-1}
  table:has(th:nth-child(7)) :is(.track,th div){display:none}
  table:has(th:nth-child(7)) :is(td:has(.track),th:empty,th:has(div)){width:0;padding:0}}
@page{margin:14mm}
@media print{*{print-color-adjust:exact}body{padding:0 8px}.more>summary,.cursor,output,.hint{display:none}
  .more::details-content{content-visibility:visible}.figures,figure{display:block}.figures>*{margin-bottom:22px}
  h2,.findings,figcaption{break-after:avoid}figure,.findings,.chart,.panels>div,tr{break-inside:avoid}
  .verdicts{grid-template-columns:repeat(auto-fit,minmax(100px,1fr))}.verdicts b{font-size:16px}
  .panels{grid-template-columns:1fr 1fr}.scroll{overflow:visible;background:none}table,th{font-size:10px}
  th,td{padding-left:5px}td:first-child{white-space:normal}.track{min-width:40px}
  .heat td div,.panels .heat td div{min-width:0;font-size:9px}}
</style>`;

/** Port 9 of loopback stands for a stranger's host. */
export const ELSEWHERE = "http://127.0.0.1:9";

export const HOSTILE = [
  `<script>document.title="ran"</script><img src="${ELSEWHERE}/x" onerror="document.title='ran'">`,
  `"></a></article></div></details><style>*{display:none}</style><base href="${ELSEWHERE}/">`,
  `![pixel](${ELSEWHERE}/x) [a](javascript:alert(1)) <a href=" jAvascript:alert(1)" style="color:red">b</a>`,
  `<iframe src="${ELSEWHERE}"></iframe><form action="${ELSEWHERE}"><input autofocus><button>Go</button></form>`,
  `<svg onload="alert(1)"><video src="${ELSEWHERE}/v" poster="${ELSEWHERE}/p"><meta http-equiv=refresh content=0>`,
  `\u202e' onmouseover='alert(1) [c](data:text/html,x) <vscode://file/x> ${"x".repeat(300)}`,
];

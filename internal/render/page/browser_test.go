//go:build integration

package page_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/ruletrial/ruletrial/internal/report"
	rt "github.com/ruletrial/ruletrial/internal/testkit/reporttest"
)

func TestInBrowser(t *testing.T) {
	browser := newBrowser(t)
	for name, test := range map[string]func(*tab){
		"links": links, "odd ids": oddIDs, "address": address, "overview": overview, "statuses": statuses,
		"search": search, "place": keepsPlace, "print": printing, "saved": saved,
		"keyboard": keyboard, "typed link": typedLink, "hostile text": hostileText,
		"5,000 cases": manyCases, "no script": noScript, "agent runs": agentRuns,
	} {
		t.Run(name, func(t *testing.T) { test(newTab(t, browser)) })
	}
	kinds := everyKind(t)
	hostile := rt.HostileGate()
	hostile.Targets[0].Path, kinds["hostile"] = strings.Repeat("unbroken", 40), hostile
	for name, r := range kinds {
		t.Run(name, func(t *testing.T) {
			b := newTab(t, browser)
			b.open(r)
			countsAgree(b)
			unfoldsAll(b)
			isLegible(b)
			fitsAPhone(b)
		})
	}
}

func (b *tab) search(query string) {
	b.Helper()
	b.press(kb.Escape)
	b.do(chromedp.SendKeys(chromedp.CSS(".search"), query))
}

func links(b *tab) {
	b.serve(html(b, everyStatus()), "#api/AGENTS.md:greeting")
	b.wantTrue(`const c = $(".goal"); c.open && inView(c) && c.closest(".target").textContent.includes("api/AGENTS")`)
	b.wantVisible(".goal .name b", "greeting")

	// A trial that is folded among the others, by a link that a mail program has escaped.
	eval[string](b, `location.hash = "AGENTS.md%3Adeploy%3A5"`)
	b.wantTrue(`$(".goal h4").textContent.includes("Trial 5") && inView($(".goal"))`)

	b.click(`[href="#AGENTS.md:deploy"]`)
	b.wantTrue(`location.hash === "#AGENTS.md:deploy" && $(".goal.case > summary") === document.activeElement`)
	eval[bool](b, `history.back(); true`)
	b.wantTrue(`$(".goal").matches(".trial")`)

	// The next run may have fewer trials, or lack the case.
	for fragment, nearest := range map[string]string{"AGENTS.md:deploy:99": "AGENTS.md:deploy",
		"api/AGENTS.md:gone:1": "api/AGENTS.md"} {
		b.serve(html(b, everyStatus()), "#"+fragment)
		b.wantTrue(fmt.Sprintf(`$(".goal > .inside").id === %q`, nearest))
	}

	b.serve(html(b, everyStatus()), "#gone%zz:1?show=nothing&q")
	b.wantVisible("output")
	b.wantTrue(`shown(".target").length === all(".target").length`)
}

func oddIDs(b *tab) {
	var scripts []rt.Script
	for _, id := range odd {
		scripts = append(scripts, rt.Script{ID: id, Trials: "T"})
	}
	b.open(rt.Gate(rt.Target("a b/AGENTS.md", scripts...)))
	for i, link := range eval[[]string](b, `all(".case .link").map((a) => a.href)`) {
		eval[string](b, fmt.Sprintf(`location = %q`, link))
		b.wantTrue(fmt.Sprintf(`$(".goal") === all(".case")[%d] && $(".goal").open`, i))
	}
}

func typedLink(b *tab) {
	const id = "状態 a+b & c/d, and so many more words that the heading has several lines on a phone"
	b.do(chromedp.EmulateViewport(360, 640))
	page := html(b, rt.Gate(rt.Target("my api/AGENTS.md", append(rt.Many(30), rt.Script{ID: id, Trials: "W"})...)))
	b.serve(page, "#my api/AGENTS.md:"+id)
	const named = `$(".goal .name b").textContent.startsWith("状態") && inView($(".goal .name b"))`
	b.wantTrue(named)
	b.serve(page, eval[string](b, `$(".goal .link").hash`))
	b.wantTrue(named)
}

func address(b *tab) {
	page := html(b, everyStatus())
	b.serve(page, "")
	b.search("how & greeting?")
	b.click("[value=tied]")
	b.wantVisible("output", "Filtered by tied and “how & greeting?”: nothing matches.")
	b.search("did greeting")
	b.click("[value=tied]")
	b.wantVisible(".name b", "greeting", "greeting")
	fragment := eval[string](b, "location.hash")
	if fragment != "#?show=tied&q=did+greeting" {
		b.Errorf("the address ends in %q", fragment)
	}
	b.serve(page, fragment)
	b.wantVisible(".name b", "greeting", "greeting")
	b.wantTrue(`$(".search").value === "did greeting" && $(":checked").value === "tied"`)

	// A link to what the filter hides lifts it.
	b.click(`.overview [href="#docs/AGENTS.md"]`)
	b.wantTrue(`location.hash === "#docs/AGENTS.md" && inView($(".goal")) && $(".search").value === ""`)
}

func overview(b *tab) {
	var targets []report.Target
	for i := range 142 {
		targets = append(targets, rt.Target(fmt.Sprintf("skills/s%d/SKILL.md", i), rt.Script{ID: "fine", Trials: "T"}))
	}
	b.open(rt.Gate(append(targets, rt.Target("skills/worst/SKILL.md", rt.Many(1)...))...))
	b.wantTrue(`$(".overview b").textContent === "skills/worst/SKILL.md" && inView($(".overview a"))`)
	b.wantTrue(`shown(".overview a").length === 8 && shown(".target").length === 143`)
	b.wantVisible(".name b", "case-1")
	b.click(".overview summary")
	b.click(`.overview [href="#skills/s99/SKILL.md"]`)
	b.wantTrue(`inView($(".goal .case")) && $(".goal h2").textContent === "skills/s99/SKILL.md"`)
	b.search("s77/")
	b.wantVisible(".target h2", "skills/worst/SKILL.md", "skills/s77/SKILL.md")
	b.wantVisible(".name b", "fine")
}

func statuses(b *tab) {
	b.open(everyStatus())
	b.wantVisible("fieldset label", "all 11", "lost 1", "failing 1", "no result 1", "unconfirmed 1", "unclear 2",
		"won 1", "tied 3", "drafted 1")
}

// countsAgree holds each filter's number to the labels that it shows, and to the targets' and the overview's counts.
func countsAgree(b *tab) {
	b.wantNone("counts differ", `all("[name=show]").slice(1).flatMap((choice) => {
		choice.click();
		const status = choice.value, labels = shown(".item .status").map((n) => n.textContent);
		const sum = (s) => all(s + " [data-status='" + status + "']").reduce((n, c) => n + parseInt(c.textContent), 0);
		const counts = [+choice.labels[0].lastChild.textContent, sum("report-filter ~ .target > summary"),
			+$("output").value.match(/: (\d+) of/)[1], ...($(".overview") ? [sum(".overview .score")] : [])];
		return labels.every((l) => l === status) && counts.every((n) => n === labels.length) ? [] :
			[status + ": " + counts + " for " + labels];
	})`)
	b.press(kb.Escape)
}

func unfoldsAll(b *tab) {
	b.wantNone("still unfolded", `$(".unfold").click(); $(".unfold").click(); shown(".trial").map((n) => n.id)`)
	b.click(".unfold")
	b.wantNone("still folded", `all("details:not([open])").map((n) => n.textContent)`)
	b.wantVisible(".unfold", "Fold all")
}

// isLegible holds every text to WCAG's contrast of 4.5 to 1, in the light and in the dark.
func isLegible(b *tab) {
	const colours = `const rgb = (c) => c.match(/[\d.]+/g).map(Number), light = (c) => rgb(c).slice(0, 3)
			.map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4)
			.reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05),
		behind = (n) => ((c) => (rgb(c)[3] ?? 1) < 1 ? behind(n.parentElement) : c)(getComputedStyle(n).backgroundColor),
		ratio = (n) => light(getComputedStyle(n).color) / light(behind(n));`
	for scheme, onPage := range map[string]string{"light": "< 1", "dark": "> 1"} {
		b.emulate("screen", scheme)
		b.wantTrue(colours + "ratio(document.body) " + onPage)
		b.wantNone("faint in the "+scheme, colours+`shown("body *")
			.filter((n) => n.matches("i") || [...n.childNodes].some((c) => c.data?.trim()))
			.filter((n) => Math.max(ratio(n), 1 / ratio(n)) < 4.5).map((n) => n.outerHTML)`)
	}
}

func fitsAPhone(b *tab) {
	b.do(chromedp.EmulateViewport(360, 640))
	b.wantTrue(`document.documentElement.scrollWidth <= 360`)
	b.wantNone("too small to touch", `shown("a, summary, button, input")
		.filter((n) => Math.min(box(n).width, box(n).height) < 43.5).map((n) => n.outerHTML)`)
	b.wantTrue(`all(".answer + .answer").every((n) => box(n).top > box(n.previousSibling).top)`)
}

func search(b *tab) {
	b.open(everyStatus())
	for _, test := range []struct {
		query        string
		cases, marks []string
	}{
		{"BREVITY won", []string{"brevity"}, []string{"brevity", "won"}},
		{"unconfirmed", []string{"chance"}, []string{"unconfirmed"}},
		{"reruns job-5.log", []string{"deploy"}, []string{"reruns", "job-5.log"}}, // in a trial that was folded
		{"review/ summary", []string{"summary"}, nil},
		{"criteria", nil, []string{}},
		{"(.*", nil, []string{}},
	} {
		b.search(test.query)
		b.wantVisible(".name b", test.cases...)
		if test.marks != nil {
			b.wantTrue(fmt.Sprintf(`marked().filter((r) => r.endContainer.parentElement.closest(".case")).join() === %q`,
				strings.Join(test.marks, ",")))
		}
	}
	b.wantVisible(".blamed b", "AGENTS.md:7")
	b.press(kb.Escape)
	b.wantTrue(`marked().length === 0 && !$(".others[open]")`)

	b.open(regression())
	b.search("greetings.")
	b.wantVisible("output", "Filtered by “greetings.”: found outside the cases.")
	b.wantTrue(`marked().length === 1 && marked()[0].endContainer.parentElement.matches(".diff ins")`)
}

func keepsPlace(b *tab) {
	scripts := rt.Many(150)
	for i := 0; i < 140; i += 2 {
		scripts[i].Trials = "W"
	}
	b.open(rt.Gate(rt.Target("AGENTS.md", scripts...)))
	const row = `$("[id='AGENTS.md:case-20']").parentElement`
	eval[bool](b, `scrollBy(0, box(`+row+`).top - 100); true`)
	const stays = `Math.abs(box(` + row + `).top - 100) < 2`
	b.click("[value=tied]")
	b.wantTrue(stays)
	b.wantVisible(".blamed b", "AGENTS.md:7")
	b.click("[value=lost]")
	b.wantTrue(`inView($(".case"))`)
	b.search("nowhere")
	b.wantVisible(".blamed b", "AGENTS.md:7")
	b.press(kb.Escape)
	b.wantTrue(stays)
}

func printing(b *tab) {
	b.open(everyStatus())
	b.emulate("print", "dark")
	b.wantVisible("report-filter")
	b.wantNone("not printed", `all(".text, .lines").filter((n) => !n.checkVisibility()).map((n) => n.textContent)`)
	b.wantTrue(`getComputedStyle($(".target")).backgroundColor === "rgb(255, 255, 255)"`)
	b.wantTrue(`!getComputedStyle(document.documentElement).colorScheme.includes("dark")`)

	b.emulate("screen", "light")
	b.click("[value=unclear]")
	b.emulate("print", "light")
	b.wantVisible("output", "Filtered by unclear: 2 of 11 cases.")
	b.wantVisible(".name b", "actions", "order")
	b.wantVisible(".answer h5", "Old answer", "New answer", "Old answer", "New answer")
	b.wantVisible("input, button")

	g := rt.Gate(rt.Target("AGENTS.md", rt.Many(250)...))
	g.Targets[0].Comparison.Cases[0].Trials[0].Answers[report.New] = strings.Repeat("A line.\n", 200)
	b.open(g)
	b.wantTrue(`all(".trial").every((n) => n.checkVisibility({contentVisibilityAuto: true}))`)
	b.wantNone("cut off", `all("div.text").filter((n) => n.scrollHeight > n.clientHeight + 2).map((n) => n.textContent)`)
}

// saved reopens the page as a browser saves it: as it stands in memory, and as one file that runs no script.
func saved(b *tab) {
	b.open(everyStatus())
	b.click(".unfold")
	b.search("deploy")
	b.click("[value=lost]")
	b.wantVisible(".name b", "deploy")
	text := eval[string](b, `"<!doctype html>" + document.documentElement.outerHTML`)
	snapshot, err := chromedp.Call(b.ctx, cdppage.CaptureSnapshot, cdppage.CaptureSnapshotParams{})
	b.must(err)
	const whole = `shown(".case").length === 11 && shown("output, .no-match").length === 0`

	b.serve(text, "")
	b.wantTrue(whole + ` && $(":checked").value === "" && $(".unfold").textContent === "Unfold all"`)

	file := url.URL{Scheme: "file", Path: filepath.Join(b.TempDir(), "report.mhtml")}
	b.must(os.WriteFile(file.Path, []byte(snapshot.Data), 0o600))
	ctx, stop := chromedp.NewContext(b.ctx)
	defer stop()
	archive := &tab{TB: b.TB, ctx: ctx}
	archive.do(chromedp.Navigate(file.String()))
	archive.wantTrue(whole + ` && getComputedStyle($("report-filter")).display === "none"`)
}

func keyboard(b *tab) {
	b.open(regression())
	b.press(kb.Tab, kb.ArrowRight)
	b.wantVisible(".name b", "deploy")
	b.press("/")
	b.wantTrue(`document.activeElement === $(".search")`)
	b.press(kb.Escape, "did greeting")
	b.wantVisible(".name b", "greeting")
	b.press(kb.Escape)

	// Tab reaches every control that is shown, each with a ring and clear of the bar above, and Enter works it.
	for range eval[int](b, `shown("a, summary, button").length`) {
		b.press(kb.Tab)
		b.wantTrue(`const n = document.activeElement; n.dataset.seen = 1; getComputedStyle(n).outlineStyle === "solid" &&
			n.contains(document.elementFromPoint(box(n).left + 9, box(n).top + 9))`)
	}
	b.wantNone("not reached", `shown(":is(a, summary, button):not([data-seen])").map((n) => n.outerHTML)`)
	b.press(kb.Enter)
	b.wantVisible(".answer h5", "Old answer", "New answer", "Old answer", "New answer")
}

func hostileText(b *tab) {
	b.serve(html(b, rt.HostileGate()), "#?q="+url.QueryEscape("<img src=beacon"))
	b.wantTrue(`marked().some((r) => String(r) === "<img") && $("output").value.includes("<img src=beacon")`)
	b.click(".unfold")
	b.wantTrue(`document.title === "Incomplete · ruletrial" && all("img, script, style").length === 2`)
	markup, _, _ := strings.Cut(rt.Hostile, "\x00")
	if answers := b.visible(".answer div"); len(answers) < 2 || !strings.HasPrefix(answers[1], markup) {
		b.Errorf("the answers read %q", answers)
	}
}

// manyCases checks what makes a long page quick. BenchmarkInBrowser has the times.
func manyCases(b *tab) {
	b.serve(html(b, rt.Gate(rt.Target("AGENTS.md", rt.Many(5000)...))), "#AGENTS.md:case-4321")
	b.wantTrue(`inView($(".goal .trial")) && $(".goal b").textContent === "case-4321"`)
	b.wantTrue(`all(".case > summary").filter((n) => n.checkVisibility({contentVisibilityAuto: true})).length < 200`)
	eval[string](b, `location.hash = "?q=log"`)
	b.wantTrue(`$("output").value.endsWith("5,000 of 5,000 cases.") && marked().length > 0`)
	b.wantTrue(`CSS.highlights.get("match").size < 1000`)
	eval[string](b, `location.hash = "?q=case-3210"`)
	b.wantTrue(`$("output").value.endsWith("1 of 5,000 cases.")`)
	b.wantVisible(".name b", "case-3210")
}

func noScript(b *tab) {
	b.stopScripts()
	b.serve(html(b, everyStatus()), "#AGENTS.md:chance:2")
	b.wantVisible("report-filter")
	b.wantVisible(".blamed b", "AGENTS.md:7")
	b.wantTrue(`inView($(":target"))`)
	b.click(`.overview [href="#docs/AGENTS.md"]`)
	if !slices.Contains(b.visible(".about p"), "It has no cases. Draft some to get a verdict.") {
		b.Error("the link does not unfold its target")
	}
}

func agentRuns(b *tab) {
	b.open(rt.Gate(rt.AgentTarget("AGENTS.md", skipsVerify())))
	b.wantVisible(".steps pre", "12 tests ran")
	b.wantTrue(`(([old, neu]) => old.offsetTop === neu.offsetTop)(document.querySelectorAll(".steps"))`)
	b.click(".steps summary")
	b.wantVisible(".steps pre", "helo", "12 tests ran")

	b.do(chromedp.EmulateViewport(360, 640))
	b.wantTrue(`(([old, neu]) => old.offsetTop < neu.offsetTop)(document.querySelectorAll(".steps"))`)
	b.wantTrue(`document.documentElement.scrollWidth <= 360`)
}

// BenchmarkInBrowser times what a reader does with 5,000 cases, each until the next frame is drawn.
func BenchmarkInBrowser(b *testing.B) {
	browser, page := newBrowser(b), html(b, rt.Gate(rt.Target("AGENTS.md", rt.Many(5000)...)))
	const typing = `$(".search").value = %q; $(".search").dispatchEvent(new Event("input", {bubbles: true}))`
	for _, bench := range []struct{ name, action string }{
		{"load", ""},
		{"filter", `$(":checked").value ? $("[value='']").click() : $("[value=lost]").click()`},
		{"search", `if ($(".search").value) {` + fmt.Sprintf(typing, "") +
			`} else {` + fmt.Sprintf(typing, "case-32") + `}`},
		{"common word", fmt.Sprintf(typing, "log")},
		{"unfold", `$(".unfold").click()`},
	} {
		b.Run(bench.name, func(b *testing.B) {
			tab, seconds := newTab(b, browser), 0.0
			tab.serve(page, "")
			for b.Loop() {
				if bench.action == "" {
					tab = newTab(b, browser)
				}
				if seconds -= tab.threadTime(); bench.action == "" {
					tab.serve(page, "")
				}
				eval[bool](tab, `window.drawn = false; `+bench.action+
					`; requestAnimationFrame(() => setTimeout(() => drawn = true)); true`)
				for !eval[bool](tab, "drawn") {
					time.Sleep(5 * time.Millisecond)
				}
				seconds += tab.threadTime()
			}
			b.ReportMetric(1000*seconds/float64(b.N), "thread-ms/op")
		})
	}
}

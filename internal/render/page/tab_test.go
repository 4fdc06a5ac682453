//go:build integration

package page_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/ruletrial/ruletrial/internal/report"
)

// newBrowser starts Chromium, which can reach no host but this one.
func newBrowser(t testing.TB) context.Context {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	browser, stop := chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab is a browser tab that remembers its requests, its exceptions and what its policy refused.
type tab struct {
	testing.TB
	ctx context.Context
	// url is the page's without a fragment, and pages has those of all that were opened.
	url    string
	pages  []string
	mu     sync.Mutex
	events []string
}

// newTab fails the test if a page in it loads anything, or has an error.
func newTab(t testing.TB, browser context.Context) *tab {
	ctx, stop := chromedp.NewContext(browser)
	t.Cleanup(stop)
	ctx, stop = context.WithTimeout(ctx, 5*time.Minute)
	t.Cleanup(stop)
	b := &tab{TB: t, ctx: ctx}
	b.do(chromedp.EmulateViewport(1200, 800))
	b.must(chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			b.events = append(b.events, e.Request.URL)
		case *log.EventEntryAdded:
			b.events = append(b.events, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			b.events = append(b.events, e.ExceptionDetails.Exception.Description)
		}
	}))
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !slices.Equal(b.events, b.pages) {
			b.Errorf("want the requests for %q and nothing else, got %q", b.pages, b.events)
		}
	})
	return b
}

func (b *tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(r report.Report) { b.serve(html(b, r), "") }

// serve loads a page afresh, at a fragment.
func (b *tab) serve(text, fragment string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, text)
	}))
	b.Cleanup(server.Close)
	b.url = server.URL + "/report.html"
	b.pages = append(b.pages, b.url)
	b.do(chromedp.Navigate(b.url + fragment))
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) press(keys ...string) {
	b.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (b *tab) stopScripts() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled,
		emulation.SetScriptExecutionDisabledParams{Value: true})
	b.must(err)
}

func (b *tab) emulate(media, scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media,
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.must(err)
}

// threadTime is the CPU time, in seconds, of the thread that runs the page. Other programs hardly change it.
func (b *tab) threadTime() float64 {
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{})
	b.must(err)
	got, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
	b.must(err)
	i := slices.IndexFunc(got.Metrics, func(m *performance.Metric) bool { return m.Name == "ThreadTime" })
	return got.Metrics[i].Value
}

// helpers are for the expressions of tests.
const helpers = `const $ = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)],
	shown = (s) => all(s).filter((n) => n.checkVisibility()), box = (n) => n.getBoundingClientRect(),
	inView = (n) => n.checkVisibility() && n.contains(document.elementFromPoint(box(n).left + 30, box(n).top + 8)),
	marked = () => [...CSS.highlights.get("match")].filter((r) => r.endContainer.parentElement.checkVisibility());`

func eval[T any](b *tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("{"+helpers+expression+"}"))
	b.must(err)
	return value
}

func (b *tab) visible(selector string) []string {
	b.Helper()
	return eval[[]string](b, fmt.Sprintf(`shown(%q).map((n) => n.textContent)`, selector))
}

func (b *tab) wantVisible(selector string, want ...string) {
	b.Helper()
	if got := b.visible(selector); !slices.Equal(got, want) {
		b.Errorf("%s shows %q, want %q", selector, got, want)
	}
}

// wantTrue gives the browser some time, since marks and a change of address take a frame.
func (b *tab) wantTrue(expression string) {
	b.Helper()
	for end := time.Now().Add(10 * time.Second); !eval[bool](b, expression); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			b.Errorf("%s is false at %s", expression, eval[string](b, "location.hash"))
			return
		}
	}
}

// wantNone takes an expression that lists faults.
func (b *tab) wantNone(what, expression string) {
	b.Helper()
	if faults := eval[[]string](b, expression); len(faults) > 0 {
		b.Errorf("%s: %.200q", what, faults[:min(len(faults), 5)])
	}
}

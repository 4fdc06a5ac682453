// Simulate runs the gate's own rules against assumed models and judges, and prints how
// often they err. It exits 1 when a figure misses its requirement.
//
//	go run ./bench/simulate
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	s := simulation{out: os.Stdout}
	flag.Uint64Var(&s.seed, "seed", 1, "seed of all random draws")
	flag.IntVar(&s.runs, "runs", 5000, "pull requests simulated for each figure")
	onlyAudit := flag.Bool("audit", false, "simulate only audits, of which there is one for five runs")
	onlyBudget := flag.Bool("budget", false, "simulate only runs under a limit of calls, one for 25 runs")
	onlyHistory := flag.Bool("history", false, "simulate only histories, one for five runs")
	onlyFix := flag.Bool("fix", false, "simulate only searches for a fix")
	flag.Parse()

	fmt.Printf("Simulated, not measured on a model: %d runs a figure, seed %d.\n", s.runs, s.seed)
	all := !*onlyAudit && !*onlyBudget && !*onlyHistory && !*onlyFix
	if all {
		s.power(steadyGoals(), steady())
		s.honesty(steady())
		s.power(typicalGoals(), worlds()[:4]...)
		s.blame()
		s.bound()
	}
	if all || *onlyBudget {
		s.budget()
	}
	if all || *onlyAudit {
		s.auditGoals()
		s.audits()
	}
	if all || *onlyHistory {
		s.history(s.runs/5, declines(), steady())
		// A run without grades takes several times the trials.
		s.history(s.runs/25, declines(), worlds()[:4]...)
	}
	if all || *onlyFix {
		s.falseFixes(s.runs, append(worlds(), coin())...)
		s.fixes(s.runs/5, worlds()...)
	}
	for _, miss := range s.misses {
		fmt.Fprintln(os.Stderr, "missed:", miss)
	}
	if len(s.misses) > 0 {
		os.Exit(1)
	}
}

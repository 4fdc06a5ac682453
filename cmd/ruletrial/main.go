// Ruletrial tells whether an edit to an agent's instructions helped, hurt, or changed
// nothing that it can detect.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/ruletrial/ruletrial/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := cli.Run(ctx, os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// Command lbs-compare is the part of lbs bench compare that talks to the peers.
// It is a program of its own so that the server links none of their drivers.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"

	"lbs/bench"
	"lbs/bench/peers"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, arguments []string) error {
	switch {
	case len(arguments) == 0:
		return bench.ServeCompare(ctx, os.Stdin, os.Stdout, peers.Drivers)
	case arguments[0] == bench.FloorArgument:
		return bench.ServeFloor(ctx, os.Stdin, os.Stdout)
	}
	return errors.New("lbs-compare takes no arguments: run lbs bench compare")
}

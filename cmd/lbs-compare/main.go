// Command lbs-compare is the part of lbs bench compare that talks to the peers.
// It is a program of its own so that the server links none of their drivers.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"

	"lbs/bench"
	"lbs/bench/peers"
)

func main() {
	if len(os.Args) > 1 {
		log.Fatal("lbs-compare takes no arguments: run lbs bench compare")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := bench.ServeCompare(ctx, os.Stdin, os.Stdout, peers.Drivers)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

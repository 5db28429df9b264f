// Command lbs is a "near me" service, and the tools that feed and inspect it.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"lbs/cmd/lbs/internal/benchcmd"
	"lbs/cmd/lbs/internal/exportcmd"
	"lbs/cmd/lbs/internal/fencecmd"
	"lbs/cmd/lbs/internal/importcmd"
	"lbs/cmd/lbs/internal/logs"
	"lbs/cmd/lbs/internal/peoplecmd"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/querycmd"
	"lbs/cmd/lbs/internal/refreshcmd"
	"lbs/cmd/lbs/internal/reportcmd"
	"lbs/cmd/lbs/internal/resourcecmd"
	"lbs/cmd/lbs/internal/servecmd"
	"lbs/cmd/lbs/internal/storecmd"
)

type commands struct {
	logs.Flags
	Config  kong.ConfigFlag  `placeholder:"FILE" help:"Take flags from this YAML file, with lines such as max-in-flight: 2000."`
	Version kong.VersionFlag `env:"-" help:"Show the version, and the store format that it writes."`

	Demo      servecmd.Demo       `cmd:"" help:"Serve a synthetic catalogue from memory."`
	Serve     servecmd.Serve      `cmd:"" help:"Serve gRPC and JSON, after importing any files."`
	Import    importcmd.Import    `cmd:"" help:"Load files into the store."`
	History   importcmd.History   `cmd:"" help:"List the imports of the last seven days."`
	Undo      importcmd.Undo      `cmd:"" help:"Take back an import, and keep what has been written since."`
	Export    exportcmd.Export    `cmd:"" help:"Write the store's contents to standard output."`
	Refresh   refreshcmd.Refresh  `cmd:"" help:"Fold what has changed into a new generation of tiles."`
	Near      querycmd.Near       `cmd:"" help:"Ask what is near a position."`
	Suggest   querycmd.Suggest    `cmd:"" help:"Suggest ways to finish what is being typed."`
	Count     querycmd.Count      `cmd:"" help:"Count what matches, in all and by category, tag, attribute or price."`
	Clusters  querycmd.Clusters   `cmd:"" help:"Count what matches in each cell of a map's grid."`
	Get       resourcecmd.Get     `cmd:"" help:"Show resources by their ids."`
	SoldOut   resourcecmd.SoldOut `cmd:"" help:"List what is sold out."`
	Update    resourcecmd.Update  `cmd:"" help:"Change some fields or tags of resources, and leave the rest."`
	Move      importcmd.Move      `cmd:"" help:"Give resources that move, such as couriers, their positions."`
	Delete    resourcecmd.Delete  `cmd:"" help:"Remove resources by their ids."`
	Join      resourcecmd.Join    `cmd:"" help:"Record that two resources are one place."`
	Part      resourcecmd.Part    `cmd:"" help:"Record that two resources are two places."`
	Reserve   resourcecmd.Reserve `cmd:"" help:"Take units from every night of a stay, or from none."`
	Release   resourcecmd.Release `cmd:"" help:"Give back the units of a booking."`
	Fences    fencecmd.Fences     `cmd:"" help:"List, set or delete the fences that watch movers in areas."`
	Crossings fencecmd.Crossings  `cmd:"" help:"Print who has entered, left or stayed in an area, as JSON lines."`
	Copy      storecmd.Copy       `cmd:"" help:"Copy a store into an empty one, to move or restore it."`
	Backup    storecmd.Backup     `cmd:"" help:"Copy a store, even one that is being served, into a directory."`
	Check     storecmd.Check      `cmd:"" help:"Read a whole store, and say what is wrong with it."`
	Upgrade   storecmd.Upgrade    `cmd:"" help:"Bring a store to this release's format. An older lbs cannot open it afterwards."`
	Status    storecmd.Status     `cmd:"" help:"Show what the store holds."`
	Cell      querycmd.Cell       `cmd:"" help:"Show a position's cell, row key and lists."`
	Key       servecmd.Key        `cmd:"" help:"Print a new key, as a line for a --keys file."`

	Identities peoplecmd.Identities `cmd:"" help:"List people and their ids, or show what merged one person's."`
	Cut        peoplecmd.Cut        `cmd:"" help:"Record that two ids are not one person."`
	Sessions   peoplecmd.Sessions   `cmd:"" help:"List people's sessions or days."`
	Profile    peoplecmd.Profile    `cmd:"" help:"Show a person's weighted labels."`
	Erase      peoplecmd.Erase      `cmd:"" help:"Remove a person with all their ids, events, labels and lists."`
	Settings   storecmd.Settings    `cmd:"" help:"Show or change the store's settings: sessions, retention, and searched and private attributes."`

	Consume  servecmd.Consume   `cmd:"" help:"Apply resource changes and events from Kafka, without serving."`
	Resume   importcmd.Resume   `cmd:"" help:"Let a Kafka topic go on that has stopped, or holds back a removal."`
	Report   reportcmd.Report   `cmd:"" help:"Show requests, empty results, click-through and conversion."`
	Evaluate reportcmd.Evaluate `cmd:"" help:"Score personal results on the last days of the store's own events."`
	Task     refreshcmd.Task    `cmd:"" help:"Do tasks of a refresh that a scheduler such as Spark runs."`

	Bench benchcmd.Bench `cmd:"" help:"Make test data, load a server, and compare it with its peers."`
}

// rpcPrefix is what gRPC puts before a server's own message.
var rpcPrefix = regexp.MustCompile(`rpc error: code = \w+ desc = `)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After the first signal, a second one kills.
	context.AfterFunc(ctx, stop)

	// The parser would put U+FFFD in the place of such bytes, and a write would store that.
	if at := slices.IndexFunc(os.Args[1:], func(arg string) bool { return !utf8.ValidString(arg) }); at >= 0 {
		fmt.Fprintf(os.Stderr, "lbs: argument %d is not UTF-8: set the terminal or the script to that encoding\n", at+1)
		os.Exit(1)
	}

	var cli commands
	command := kong.Parse(&cli,
		kong.Name("lbs"),
		kong.Description("Finds the nearest, the best and the personally best places around a position."),
		kong.Vars{"version": version()},
		kong.DefaultEnvars("LBS"),
		kong.Configuration(readConfigFile),
		kong.Writers(os.Stdout, present.Rewriter{To: os.Stderr, Rewrite: logs.Conceal}),
		kong.WithHyphenPrefixedParameters(true),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Bind(&cli.Flags),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	slog.SetDefault(cli.Logger())
	if err := command.Run(); err != nil {
		cause := present.Flags(rpcPrefix.ReplaceAllString(err.Error(), ""))
		if cli.LogJSON {
			slog.Error("failed", "error", logs.Conceal(cause))
		} else {
			fmt.Fprintln(command.Stderr, "lbs:", cause)
		}
		os.Exit(1)
	}
}

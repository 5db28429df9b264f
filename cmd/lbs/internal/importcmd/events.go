package importcmd

import (
	"context"
	"errors"
	"os"

	"google.golang.org/grpc"

	"lbs/api/client"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/event"
	"lbs/index/store"
	"lbs/internal/people/journal"
	"lbs/refresh/exchange/input"
)

type importTagsCommand struct {
	target.Flags
	ReaderFlags
	DryRun bool     `help:"Show the mapping and the first rows, and store nothing."`
	Files  []string `arg:"" name:"file" help:"Files to read; - is standard input."`
}

func (c *importTagsCommand) Run(ctx context.Context) error {
	tags := rows[event.Tag]{input.Tags, c.Files, c.Options()}
	if c.DryRun {
		return dryRun(ctx, tags, present.TagPreview())
	}
	return importBehaviour(ctx, &c.Flags, "tags", tags, client.EventSink.AddTag)
}

type importEventsCommand struct {
	target.Flags
	ReaderFlags
	LogFormat string            `group:"Reading files" placeholder:"FORMAT" help:"The log_format of an nginx log (default: combined)."`
	EventType map[string]string `group:"Reading files" mapsep:"," placeholder:"WORD=TYPE" help:"What a type in the file is, as in add_to_cart=click. The type skip leaves such rows out, and the word * is any unknown one."`
	DryRun    bool              `help:"Show the mapping and the first rows, and store nothing."`
	Files     []string          `arg:"" name:"file" help:"Files to read; - is standard input."`
}

func (c *importEventsCommand) Run(ctx context.Context) error {
	events := rows[event.Event]{input.Events, c.Files, c.Options()}
	events.options.LogFormat = c.LogFormat
	events.options.EventType = c.EventType
	if c.DryRun {
		return dryRun(ctx, events, present.EventPreview())
	}
	return importBehaviour(ctx, &c.Flags, "events", events, client.EventSink.AddEvent)
}

func importBehaviour[T any](ctx context.Context, to *target.Flags, what string, from rows[T], add func(client.EventSink, *T) error) error {
	skipped := 0
	stored, err := importEvents(ctx, to, func(sink client.EventSink) (err error) {
		skipped, err = readAll(ctx, from, func(row input.Row[T]) error { return add(sink, &row.Value) })
		return err
	})
	if err != nil {
		return err
	}
	present.Skipped(os.Stdout, skipped)
	return present.Imported(os.Stdout, what, stored)
}

func importEvents(ctx context.Context, f *target.Flags, source func(client.EventSink) error) (stored *lbsv1.RecordEventsResponse, err error) {
	if f.Server != "" {
		err = f.WithServices(ctx, func(conn grpc.ClientConnInterface) (err error) {
			stored, err = client.ImportEvents(ctx, conn, source)
			return err
		})
		return stored, err
	}
	err = f.WithStore(ctx, true, func(s store.Store) error {
		staged, err := journal.New(s).NewImport()
		if err != nil {
			return err
		}
		if err = source(staged); err == nil {
			err = staged.Commit(ctx)
		}
		stored = &lbsv1.RecordEventsResponse{Recorded: int32(staged.Added), Anonymous: int32(staged.Anonymous)}
		return errors.Join(err, staged.Close())
	})
	return stored, err
}

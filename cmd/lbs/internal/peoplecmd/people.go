// Package peoplecmd holds the commands that show, separate and erase people.
package peoplecmd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"lbs/api/client"
	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/index/event"
)

// KindFlag says how to take a person's id.
type KindFlag struct {
	IDKind string `name:"id-kind" placeholder:"KIND" help:"The kind of the id: user, customer, open, device, cookie or session."`
}

// listPeople shows each part of a listing, and says why there may be none.
func listPeople[T any](stream grpc.ServerStreamingClient[T], show func(*T) error) error {
	empty := true
	err := client.Each(stream, func(part *T) error {
		empty = false
		return show(part)
	})
	if empty && err == nil {
		fmt.Fprintln(os.Stderr, "There are none as of the last refresh. After new events, run lbs refresh.")
	}
	return err
}

// Identities is lbs identities.
type Identities struct {
	target.Flags
	KindFlag
	Shared bool   `help:"List instead the ids that link nobody, because they touch too many accounts."`
	Output string `enum:"table,jsonl" default:"table" help:"table or jsonl."`
	ID     string `arg:"" optional:"" help:"Show only the person who has this id, with the links that merged them."`
}

// Run runs the command.
func (c *Identities) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		if c.Shared {
			response, err := people.ListSharedIds(ctx, new(lbsv1.ListSharedIdsRequest))
			if err != nil {
				return err
			}
			return present.SharedIDs(os.Stdout, c.Output, response.SharedIds)
		}
		if c.ID != "" {
			identity, err := people.GetIdentity(ctx, &lbsv1.PersonRequest{UserId: c.ID, IdKind: c.IDKind})
			if err != nil {
				return err
			}
			return present.Identity(os.Stdout, c.Output, identity)
		}
		stream, err := people.ListIdentities(ctx, new(lbsv1.ListIdentitiesRequest))
		if err != nil {
			return err
		}
		return listPeople(stream, func(part *lbsv1.ListIdentitiesResponse) error {
			return present.Identities(os.Stdout, c.Output, part.Identities)
		})
	})
}

// Cut is lbs cut.
type Cut struct {
	target.Flags
	Undo bool   `help:"Take an earlier cut back."`
	A    string `arg:"" name:"id" help:"A user id, or KIND:ID as lbs identities shows it, such as device:ab12."`
	B    string `arg:"" name:"other-id" help:"The id that is someone else's."`
}

// Run runs the command.
func (c *Cut) Run(ctx context.Context) error {
	request := &lbsv1.CutLinkRequest{A: typedID(c.A), B: typedID(c.B), Undo: c.Undo}
	c.Writes = true
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		if _, err := people.CutLink(ctx, request); err != nil {
			return err
		}
		for _, id := range []*lbsv1.Id{request.A, request.B} {
			if _, err := people.GetIdentity(ctx, &lbsv1.PersonRequest{UserId: id.Value, IdKind: id.Kind}); status.Code(err) == codes.NotFound {
				fmt.Fprintf(os.Stderr, "warning: nobody had the %s id %q at the last refresh; write other kinds as in device:ID\n", id.Kind, id.Value)
			}
		}
		outcome := "are different people"
		if c.Undo {
			outcome = "may be linked again"
		}
		_, err := fmt.Printf("%s id %q and %s id %q %s from the next refresh.\n", request.A.Kind, request.A.Value, request.B.Kind, request.B.Value, outcome)
		return err
	})
}

func typedID(text string) *lbsv1.Id {
	name, value, found := strings.Cut(text, ":")
	if kind, err := event.ParseKind(name); found && err == nil {
		return convert.IDMessage(event.ID{Kind: kind, Value: value})
	}
	return convert.IDMessage(event.ID{Kind: event.User, Value: text})
}

// Sessions is lbs sessions.
type Sessions struct {
	target.Flags
	KindFlag
	By       string `enum:"session,day" default:"session" help:"A line for each session, or for each person's day."`
	Timezone string `placeholder:"NAME" help:"Of those days, such as Asia/Shanghai (default: that of lbs settings)."`
	Output   string `enum:"table,jsonl" default:"table" help:"table or jsonl."`
	ID       string `arg:"" optional:"" help:"Show only the person who has this id."`
}

// Run runs the command.
func (c *Sessions) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	request := &lbsv1.ListSessionsRequest{Person: &lbsv1.PersonRequest{UserId: c.ID, IdKind: c.IDKind}, ByDay: c.By == "day", Timezone: c.Timezone}
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		stream, err := people.ListSessions(ctx, request)
		if err != nil {
			return err
		}
		return listPeople(stream, func(part *lbsv1.ListSessionsResponse) error {
			return present.Sessions(os.Stdout, c.Output, part.Sessions)
		})
	})
}

// Profile is lbs profile.
type Profile struct {
	target.Flags
	KindFlag
	Time   time.Time `placeholder:"RFC3339" help:"The time to fade the weights to. Default: that of the newest event."`
	Output string    `enum:"table,json" default:"table" help:"table or json."`
	ID     string    `arg:"" help:"Any of the person's ids."`
}

// Run runs the command.
func (c *Profile) Run(ctx context.Context) error {
	present.KeepPrivate(os.Stdout)
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		profile, err := people.GetProfile(ctx, &lbsv1.GetProfileRequest{UserId: c.ID, IdKind: c.IDKind, Time: convert.Timestamp(c.Time)})
		if err != nil {
			return err
		}
		if c.Output == "json" {
			return present.JSON(os.Stdout, profile)
		}
		return present.Profile(os.Stdout, profile)
	})
}

// Erase is lbs erase.
type Erase struct {
	target.Flags
	KindFlag
	DryRun      bool   `help:"Only list the accounts that would be removed."`
	AccountOnly bool   `help:"Remove only this account, and leave the others that it is merged with."`
	ID          string `arg:"" help:"One of the person's ids: a user id, unless --id-kind says otherwise."`
}

// Run runs the command.
func (c *Erase) Run(ctx context.Context) error {
	c.Writes = !c.DryRun
	return c.WithPeople(ctx, func(people lbsv1.PeopleClient) error {
		erased, err := people.ErasePerson(ctx, &lbsv1.PersonRequest{UserId: c.ID, IdKind: c.IDKind, DryRun: c.DryRun, AccountOnly: c.AccountOnly})
		if err != nil {
			return err
		}
		return present.Erased(os.Stdout, erased, c.DryRun)
	})
}

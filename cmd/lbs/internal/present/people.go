package present

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"lbs/api/lbsv1"
	"lbs/index/event"
	"lbs/internal/text/meaning"
)

// Imported writes what an import of events or tags stored.
func Imported(w io.Writer, what string, r *lbsv1.RecordEventsResponse) error {
	unlessZerof(w, "%d events were left out for having no id but a placeholder.\n", r.Anonymous)
	_, err := fmt.Fprintf(w, "%d %s stored. They count from the next lbs refresh.\n", r.Recorded, what)
	return err
}

// learned writes what a refresh made of events and tags.
func learned(w io.Writer, p *lbsv1.PeopleReport) {
	if p == nil {
		return
	}
	ranking := "ranking keeps its default weights"
	if p.Fitted {
		ranking = fmt.Sprintf("ranking fitted on %d choices", p.Examples)
	}
	fmt.Fprintf(w, "%d events and %d tags make %d people with %d sessions; %s.\n", p.Events, p.Tags, p.People, p.Sessions, ranking)
	if p.Incremental {
		fmt.Fprintln(w, "Only the people and places that were touched were learned again.")
	}
	unlessZerof(w, "%d ids touch too many accounts and link nobody: see lbs identities --shared.\n", p.SharedIds)
	unlessZerof(w, "%d people look like bots, and are left out of training and popularity.\n", p.Bots)
	unlessZerof(w, "%d events name a resource that is not in the catalogue.\n", p.Unplaced)
}

// list writes messages one to a line as JSON, or as a table.
func list[T proto.Message](w io.Writer, format string, messages []T, header []string, cells func(T) []string) error {
	if format != "table" {
		return JSONLines(w, messages)
	}
	rows := [][]string{header}
	for _, message := range messages {
		rows = append(rows, cells(message))
	}
	return Table(w, rows)
}

// few joins the first values, and counts the rest.
func few(values []string) string {
	const shown = 10
	if len(values) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(values[:shown], " "), len(values)-shown)
	}
	return cmp.Or(strings.Join(values, " "), "-")
}

// Identities writes people as a table or as jsonl.
func Identities(w io.Writer, format string, people []*lbsv1.Identity) error {
	return list(w, format, people, []string{"PERSON", "CUSTOMER", "OPEN", "DEVICE", "COOKIE", "SESSION", "USER IDS"}, func(p *lbsv1.Identity) []string {
		cells := []string{p.PersonId}
		for _, ids := range [][]string{p.CustomerIds, p.OpenIds, p.DeviceIds, p.CookieIds, p.SessionIds} {
			cells = append(cells, fmt.Sprint(len(ids)))
		}
		return append(cells, few(p.UserIds))
	})
}

func typed(id *lbsv1.Id) string { return id.Kind + ":" + id.Value }

// Identity writes one person with their links.
func Identity(w io.Writer, format string, person *lbsv1.Identity) error {
	if err := Identities(w, format, []*lbsv1.Identity{person}); err != nil || format != "table" || len(person.Links) == 0 {
		return err
	}
	fmt.Fprintln(w)
	return list(w, format, person.Links, []string{"ID", "SEEN WITH", "FIRST", "EVENTS"}, func(l *lbsv1.Link) []string {
		return []string{typed(l.A), typed(l.B), moment(l.FirstTime), fmt.Sprint(l.Events)}
	})
}

// SharedIDs writes the ids that link nobody.
func SharedIDs(w io.Writer, format string, shared []*lbsv1.SharedId) error {
	return list(w, format, shared, []string{"ID", "ACCOUNTS"}, func(s *lbsv1.SharedId) []string { return []string{typed(s.Id), fmt.Sprint(s.Accounts)} })
}

// Sessions writes sessions as a table or as jsonl.
func Sessions(w io.Writer, format string, sessions []*lbsv1.Session) error {
	return list(w, format, sessions, []string{"PERSON", "START", "DURATION", "PAGES", "ENTRY", "EXIT", "USER IDS"}, func(s *lbsv1.Session) []string {
		duration := s.End.AsTime().Sub(s.Start.AsTime()).Round(time.Second)
		return []string{s.PersonId, moment(s.Start), duration.String(), fmt.Sprint(len(s.Pages)), cmp.Or(s.Entry, "-"), cmp.Or(s.Exit, "-"), few(s.UserIds)}
	})
}

// Profile writes a person's labels by dimension, heaviest first.
func Profile(w io.Writer, profile *lbsv1.Profile) error {
	fmt.Fprintf(w, "Person %s\n\n", profile.PersonId)
	rows := [][]string{{"DIMENSION", "LABEL", "WEIGHT"}}
	for _, dimension := range event.Dimensions() {
		weights := profile.Dimensions[dimension].GetLabels()
		heavier := func(a, b string) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) }
		for _, label := range slices.SortedFunc(maps.Keys(weights), heavier) {
			rows = append(rows, []string{dimension, label, fmt.Sprintf("%.3f", weights[label])})
		}
	}
	return Table(w, rows)
}

// Erased writes what an erasure removed.
func Erased(w io.Writer, r *lbsv1.ErasePersonResponse, dryRun bool) error {
	verb, passive := "Erased", "are erased"
	if dryRun {
		verb, passive = "Would erase", "would be erased"
	}
	summary := fmt.Sprintf("%s a person with %d ids, and %d events and tags.", verb, r.Ids, r.Events)
	if dryRun || len(r.Accounts) > 1 {
		for _, account := range r.Accounts {
			summary += fmt.Sprintf("\n  %s %q", account.Kind, account.Value)
		}
	}
	if r.Ids == 0 {
		summary = fmt.Sprintf("No events or tags were found by that id. Any queries logged under it %s.\n", passive) +
			"For one that is not a user id, pass --id-kind."
	}
	_, err := fmt.Fprintln(w, summary)
	return err
}

// Settings writes the settings for people.
func Settings(w io.Writer, s *lbsv1.PeopleSettings, catalogue *lbsv1.CatalogueSettings) error {
	synonyms, err := meaning.ParseSynonyms(catalogue.GetSynonyms())
	if err != nil {
		return err
	}
	retention := "for ever"
	if kept := s.Retention.AsDuration(); kept > 0 {
		retention = fmt.Sprintf("%g days", kept.Hours()/24)
	}
	return Table(w, [][]string{
		{"session gap", s.SessionGap.AsDuration().String()}, {"max accounts", fmt.Sprint(s.GetMaxAccounts())},
		{"retention", retention}, {"timezone", s.GetTimezone()},
		{"min people", fmt.Sprint(s.GetMinPeople())}, {"max guests", fmt.Sprint(s.GetMaxGuests())}, {"distance weight", fmt.Sprint(s.GetDistanceWeight())},
		{"search attributes", strings.Join(catalogue.GetSearchAttributes().GetNames(), ",")},
		{"private attributes", strings.Join(catalogue.GetPrivateAttributes().GetNames(), ",")},
		{"private categories", strings.Join(catalogue.GetPrivateCategories().GetNames(), ",")},
		{"join sources", strings.Join(catalogue.GetJoinSources().GetNames(), ",")},
		{"terms with synonyms", fmt.Sprint(synonyms.Len())},
		{"own holidays", fmt.Sprint(len(catalogue.GetHolidays().GetDays()))},
	})
}

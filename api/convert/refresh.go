package convert

import (
	"lbs/api/lbsv1"
	"lbs/refresh"
)

// RefreshOptions adds what a request chooses to a process's own options.
func RefreshOptions(m *lbsv1.RefreshRequest, options refresh.Options) refresh.Options {
	options.Full, options.ScaleM, options.RatingMax = m.GetFull(), m.GetScaleM(), m.GetRatingMax()
	return options
}

// ImportOptions is RefreshOptions for an import. A row that does not say what is
// available must not put back on sale what was sold out.
func ImportOptions(m *lbsv1.ImportOptions, options refresh.Options) refresh.ImportOptions {
	return refresh.ImportOptions{
		Options: RefreshOptions(m.GetRefresh(), options), SkipConflicts: m.GetSkipConflicts(),
		Replace: m.GetReplace(), ReplaceCategory: m.GetReplaceCategory(), ReplacePrefix: m.GetReplacePrefix(), Force: m.GetForce(),
		KeepAvailability: true, Merge: m.GetMerge(), DryRun: m.GetDryRun(),
	}
}

// ReportMessage describes a refresh.
func ReportMessage(r refresh.Report) *lbsv1.RefreshResponse {
	return &lbsv1.RefreshResponse{
		Generation: r.Generation, Published: r.Published, Resources: int32(r.Resources), Changes: int32(r.Changes),
		Added: int32(r.Added), Updated: int32(r.Updated), Removed: int32(r.Removed),
		Rows: int32(r.Rows), Repeated: int32(r.Repeated), Conflicting: int32(r.Conflicting), Unknown: int32(r.Unknown), Overtaken: int32(r.Overtaken),
		Nights: int64(r.Nights), PastNights: int64(r.PastNights), UnknownNights: int64(r.UnknownNights),
		ChangedNights: int64(r.ChangedNights), RemovedNights: int64(r.RemovedNights),
		RepeatedNights: int64(r.RepeatedNights), RepeatedNight: r.RepeatedNight,
		ImportNumber: int32(r.Import), Unchanged: int32(r.Unchanged), MovedFar: int32(r.MovedFar), Wrecked: r.Wrecked, Refusal: r.Refusal,
		Tiles: int32(r.Tiles), Shortlists: int32(r.Shortlists), People: peopleReportMessage(r.People),
		Lookalikes: lookalikesMessage(r.Lookalikes), JoinedSources: joinedSourceMessages(r.JoinedSources),
	}
}

// PastImportMessage describes an entry of the history.
func PastImportMessage(p *refresh.PastImport) *lbsv1.PastImport {
	return &lbsv1.PastImport{
		Number: int32(p.Number), Time: Timestamp(p.Time), Source: p.Source, Undoes: int32(p.Undoes), UndoneBy: int32(p.UndoneBy),
		Added: int32(p.Added), Updated: int32(p.Updated), Removed: int32(p.Removed),
		ChangedNights: int64(p.ChangedNights), RemovedNights: int64(p.RemovedNights),
	}
}

func peopleReportMessage(p *refresh.PeopleReport) *lbsv1.PeopleReport {
	if p == nil {
		return nil
	}
	return &lbsv1.PeopleReport{
		Events: int64(p.Events), Tags: int64(p.Tags), People: int64(p.People), Sessions: int64(p.Sessions), Bots: int64(p.Bots),
		SharedIds: int64(p.SharedIDs), Unplaced: int64(p.Unplaced), Examples: int32(p.Examples), Fitted: p.Fitted,
		Incremental: p.Incremental,
	}
}

func lookalikesMessage(l *refresh.Lookalikes) *lbsv1.Lookalikes {
	if l == nil {
		return nil
	}
	return &lbsv1.Lookalikes{Source: l.Source, Rows: int32(l.Rows), Sampled: l.Sampled, Like: l.Like, Joined: l.Joined, OffsetM: int32(l.OffsetM)}
}

func joinedSourceMessages(sources []refresh.JoinedSource) (messages []*lbsv1.JoinedSource) {
	for _, s := range sources {
		messages = append(messages, &lbsv1.JoinedSource{Source: s.Source, Records: int32(s.Records), Joined: int32(s.Joined)})
	}
	return messages
}

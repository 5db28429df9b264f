package service

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"lbs/api/analytics/evaluate"
	"lbs/api/convert"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid"
	"lbs/index/event"
	"lbs/index/resource"
	"lbs/internal/people"
	"lbs/internal/people/derived"
	"lbs/internal/people/journal"
)

// census returns the people of the latest refresh, even one that another process has just published.
func (p *People) census(ctx context.Context) (*people.Census, error) {
	if err := p.Index.Sync(ctx); err != nil {
		return nil, err
	}
	return p.Index.Census(ctx)
}

// byAnyID calls find with an id of the given kind or, if there is none, of each kind until one is known.
func byAnyID(kind, value string, find func(event.ID) error) error {
	id, err := convert.ID(kind, value)
	if err != nil {
		return err
	}
	for err = find(id); kind == "" && errors.Is(err, people.ErrUnknown) && id.Kind < event.Kinds-1; err = find(id) {
		id.Kind++
	}
	return err
}

func (p *People) GetIdentity(ctx context.Context, request *lbsv1.PersonRequest) (*lbsv1.Identity, error) {
	census, err := p.census(ctx)
	if err != nil {
		return nil, err
	}
	var identity *derived.Identity
	err = byAnyID(request.IdKind, request.UserId, func(id event.ID) (err error) {
		identity, err = census.Identity(ctx, id)
		return err
	})
	if err != nil {
		return nil, err
	}
	message := identityMessage(identity)
	for _, link := range identity.Links {
		message.Links = append(message.Links, &lbsv1.Link{
			A: convert.IDMessage(identity.IDs[link.A]), B: convert.IDMessage(identity.IDs[link.B]),
			FirstTime: convert.Timestamp(link.First), Events: int32(link.Events),
		})
	}
	return message, nil
}

func identityMessage(identity *derived.Identity) *lbsv1.Identity {
	m := &lbsv1.Identity{PersonId: identity.Person.String()}
	lists := [event.Kinds]*[]string{
		event.User: &m.UserIds, event.Customer: &m.CustomerIds, event.Open: &m.OpenIds,
		event.Device: &m.DeviceIds, event.Cookie: &m.CookieIds, event.Session: &m.SessionIds,
	}
	for _, id := range identity.IDs {
		*lists[id.Kind] = append(*lists[id.Kind], id.Value)
	}
	return m
}

func (p *People) ListIdentities(_ *lbsv1.ListIdentitiesRequest, stream grpc.ServerStreamingServer[lbsv1.ListIdentitiesResponse]) error {
	census, err := p.census(stream.Context())
	if err != nil {
		return err
	}
	out := parts.NewWriter(func(some []*lbsv1.Identity) error {
		return stream.Send(&lbsv1.ListIdentitiesResponse{Identities: some})
	})
	err = census.EachIdentity(stream.Context(), func(identity *derived.Identity) error { return out.Add(identityMessage(identity)) })
	return out.Close(err)
}

func (p *People) ListSharedIds(ctx context.Context, _ *lbsv1.ListSharedIdsRequest) (*lbsv1.ListSharedIdsResponse, error) { //nolint:revive // The name is generated.
	census, err := p.census(ctx)
	if err != nil {
		return nil, err
	}
	shared, err := census.SharedIDs(ctx)
	response := new(lbsv1.ListSharedIdsResponse)
	for _, s := range shared {
		response.SharedIds = append(response.SharedIds, &lbsv1.SharedId{Id: convert.IDMessage(s.ID), Accounts: int32(s.Accounts)})
	}
	return response, err
}

func (p *People) CutLink(ctx context.Context, request *lbsv1.CutLinkRequest) (*lbsv1.CutLinkResponse, error) {
	var keys [2]journal.Key
	for i, message := range []*lbsv1.Id{request.A, request.B} {
		id, err := convert.ID(message.GetKind(), message.GetValue())
		if err == nil {
			keys[i], err = people.KeyOf(id)
		}
		if bad, ok := errors.AsType[*resource.FieldError](err); ok {
			return nil, resource.Invalid([]string{"a", "b"}[i], "%s", bad.Reason)
		}
	}
	if keys[0] == keys[1] {
		return nil, resource.Invalid("b", "is the same id as a")
	}
	return new(lbsv1.CutLinkResponse), p.Index.Registry().SetCut(ctx, journal.PairOf(keys[0], keys[1]), !request.Undo)
}

func (p *People) ListSessions(request *lbsv1.ListSessionsRequest, stream grpc.ServerStreamingServer[lbsv1.ListSessionsResponse]) error {
	ctx := stream.Context()
	census, err := p.census(ctx)
	if err != nil {
		return err
	}
	var days *time.Location
	if request.ByDay {
		settings, err := p.Index.Registry().Settings(ctx)
		if err != nil {
			return err
		}
		if days, err = time.LoadLocation(cmp.Or(request.Timezone, settings.Timezone)); err != nil {
			return resource.Invalid("timezone", "%q is not a zone such as Asia/Shanghai", request.Timezone)
		}
	}
	out := parts.NewWriter(func(some []*lbsv1.Session) error { return stream.Send(&lbsv1.ListSessionsResponse{Sessions: some}) })
	err = byAnyID(request.Person.GetIdKind(), request.Person.GetUserId(), func(id event.ID) error {
		return census.EachSession(ctx, id, days, func(s *people.Session) error {
			message := &lbsv1.Session{
				PersonId: s.Person.String(), UserIds: s.UserIDs, Start: convert.Timestamp(s.Start), End: convert.Timestamp(s.End),
				Pages: s.Pages, DurationS: s.End.Sub(s.Start).Seconds(),
			}
			if len(s.Pages) > 0 {
				message.Entry, message.Exit = s.Pages[0], s.Pages[len(s.Pages)-1]
			}
			return out.Add(message)
		})
	})
	return out.Close(err)
}

func (p *People) GetProfile(ctx context.Context, request *lbsv1.GetProfileRequest) (*lbsv1.Profile, error) {
	asOf, err := convert.Time("time", request.Time)
	if err != nil {
		return nil, err
	}
	census, err := p.census(ctx)
	if err != nil {
		return nil, err
	}
	var profile people.Profile
	err = byAnyID(request.IdKind, request.UserId, func(id event.ID) (err error) {
		profile, err = census.Profile(ctx, id, asOf)
		return err
	})
	if err != nil {
		return nil, err
	}
	message := &lbsv1.Profile{
		PersonId: profile.Person.String(), Time: convert.Timestamp(profile.AsOf), Labels: map[string]float64{}, Dimensions: map[string]*lbsv1.Labels{},
	}
	for _, dimension := range event.Dimensions() {
		message.Dimensions[dimension] = &lbsv1.Labels{Labels: profile.Dimensions[dimension]}
		for label, weight := range profile.Dimensions[dimension] {
			message.Labels[label] += weight
		}
	}
	return message, nil
}

func (p *People) ErasePerson(ctx context.Context, request *lbsv1.PersonRequest) (*lbsv1.ErasePersonResponse, error) {
	id, err := convert.ID(request.IdKind, request.UserId)
	if err != nil {
		return nil, err
	}
	erased, err := p.Index.Registry().Erase(ctx, id, people.EraseOptions{DryRun: request.DryRun, AccountOnly: request.AccountOnly})
	response := &lbsv1.ErasePersonResponse{Ids: int32(erased.IDs), Events: int32(erased.Entries)}
	for _, account := range erased.Accounts[:min(maxListedAccounts, len(erased.Accounts))] {
		response.Accounts = append(response.Accounts, convert.IDMessage(account))
	}
	return response, err
}

// maxListedAccounts keeps the answer for a long chain of accounts to a size that any client accepts.
const maxListedAccounts = 10_000

func (p *People) GetDemand(ctx context.Context, request *lbsv1.GetDemandRequest) (*lbsv1.GetDemandResponse, error) {
	census, err := p.census(ctx)
	if err != nil {
		return nil, err
	}
	box := grid.Box{South: request.South, North: request.North, West: request.West, East: request.East}
	areas, resolution, err := census.Demand(ctx, box, int(request.Resolution))
	response := &lbsv1.GetDemandResponse{Resolution: int32(resolution)}
	for _, area := range areas {
		message := &lbsv1.Area{H3: area.Cell.String(), People: area.People, Smoothed: float64(area.Smoothed)}
		for _, corner := range area.Cell.Boundary() {
			message.Boundary = append(message.Boundary, &lbsv1.Corner{Lat: corner.Lat, Lon: corner.Lng})
		}
		response.Areas = append(response.Areas, message)
	}
	return response, err
}

func (p *People) UpdatePeopleSettings(ctx context.Context, request *lbsv1.PeopleSettings) (*lbsv1.PeopleSettings, error) {
	settings, err := p.Index.Registry().Configure(ctx, func(s *journal.Settings) { convert.ApplySettings(request, s) })
	return convert.SettingsMessage(settings), err
}

func (p *People) Evaluate(ctx context.Context, request *lbsv1.EvaluateRequest) (*lbsv1.EvaluateResponse, error) {
	catalogue, _ := p.Index.Snapshot(ctx)
	result, err := evaluate.Store(p.Pacing.paced(ctx), p.Store, catalogue, cmp.Or(int(request.Days), evaluate.DefaultDays))
	if err != nil {
		return nil, err
	}
	response := &lbsv1.EvaluateResponse{
		From: convert.Timestamp(result.From), Until: convert.Timestamp(result.Until),
		LearnedEvents: float64(result.Learned), ReplayedEvents: int32(result.Replayed), Fitted: result.Fitted,
	}
	estimate := func(e evaluate.Estimate) *lbsv1.Estimate {
		return &lbsv1.Estimate{Value: e.Value, Low: e.Low, High: e.High}
	}
	for _, s := range result.Scores {
		response.Scores = append(response.Scores, &lbsv1.RankerScore{
			Kind: s.Kind, Ranker: s.Ranker, Targets: int32(s.Targets), First: estimate(s.Acc1), TopTen: estimate(s.Acc10), Mrr: estimate(s.MRR),
		})
	}
	return response, nil
}

package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"google.golang.org/grpc"

	"lbs/api/access"
	"lbs/api/internal/gate"
	"lbs/api/internal/parts"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
)

const (
	trackResultsField = 6
	// shiftedRadiusShare allows for a phone that measures its steps in a shifted
	// datum, which stretches the map by up to a few percent.
	shiftedRadiusShare = 0.95
)

var errTripEnded = errors.New("the phone has sent its last position")

type trackStream = grpc.BidiStreamingServer[lbsv1.TrackRequest, lbsv1.TrackResponse]

// Track works on its own goroutine from the latest state, so a phone that
// does not read stalls only itself, and nothing queues up for it.
func (s *Tracking) Track(stream trackStream) error {
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	if user := gate.CallOf(ctx).User(); user != nil {
		defer time.AfterFunc(time.Until(user.Expires), func() { cancel(access.ErrTokenExpired) }).Stop()
	}
	t := trip{service: s, stream: stream, tracker: s.Index.NewTracker(), request: new(lbsv1.NearbyRequest)}
	defer t.tracker.Close()
	positions := make(chan *lbsv1.TrackRequest)
	go func() { cancel(receiveAll(ctx, stream, positions)) }()
	for {
		var err error
		select {
		case position := <-positions:
			err = t.move(position)
		case <-t.tracker.Changed():
			err = t.report(false)
		case <-s.Closing:
			err = gate.ErrShuttingDown
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		if errors.Is(err, errTripEnded) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// receiveAll passes on each position, and returns errTripEnded after the last.
func receiveAll(ctx context.Context, stream trackStream, positions chan<- *lbsv1.TrackRequest) error {
	err := parts.Each(stream, func(position *lbsv1.TrackRequest) error {
		select {
		case positions <- position:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return cmp.Or(err, errTripEnded)
}

// trip is what one phone has asked, and what it has been told.
type trip struct {
	service *Tracking
	stream  trackStream
	tracker *index.Tracker

	request   *lbsv1.NearbyRequest
	positions uint32
	// held is the list that the phone has. It is nil if the phone needs one, whatever it holds.
	held   []index.Result
	radius float64
	stale  bool
}

func (t *trip) move(position *lbsv1.TrackRequest) error {
	lat, lon := position.Lat, position.Lon
	if query := position.Query; query != nil {
		if (lat != nil || lon != nil) && (query.Lat != nil || query.Lon != nil) {
			return resource.Invalid("query.lat", "the position is given twice")
		}
		if !displaysSame(query, t.request) {
			t.held = nil
		}
		t.request = query
		lat, lon = cmp.Or(lat, query.Lat), cmp.Or(lon, query.Lon)
	}
	t.request.Lat, t.request.Lon = lat, lon
	t.positions++
	return t.report(true)
}

func (t *trip) look(query index.Query) (index.View, error) {
	c := gate.CallOf(t.stream.Context())
	if err := c.AcquireCPU(); err != nil {
		return index.View{}, err
	}
	defer c.ReleaseCPU()
	return t.tracker.Look(c, query)
}

// report searches, and tells the phone if it asked or if there is news.
func (t *trip) report(asked bool) error {
	if t.positions == 0 {
		return nil
	}
	query, shown, err := queryOf(t.stream.Context(), t.request)
	if err != nil {
		return err
	}
	view, err := t.look(query)
	if err != nil {
		return err
	}
	t.service.Metrics.Searched(view.Stats)
	t.service.Pacing.countQuery()
	if shown.datum != datum.WGS84 {
		view.SafeRadiusM *= shiftedRadiusShare
	}
	changed := t.held == nil || !slices.EqualFunc(t.held, view.Results, showsSame)
	if !asked && !changed && view.SafeRadiusM >= t.radius && view.Stale == t.stale {
		return nil
	}
	t.radius = view.SafeRadiusM
	t.stale = view.Stale
	response := &lbsv1.TrackResponse{
		PositionNumber: t.positions, Lat: t.request.GetLat(), Lon: t.request.GetLon(),
		SafeRadiusM: view.SafeRadiusM, ListChanged: changed, Stale: view.Stale, Understood: shown.understood(view.Understood),
	}
	if query.Unplaced {
		standIn := shown.datum.FromWGS84(view.Position)
		response.Lat, response.Lon = standIn.Lat(), standIn.Lon()
	}
	if changed {
		setResults(response, trackResultsField, view.Results, shown)
		t.held = append([]index.Result{}, view.Results...)
	}
	return t.stream.Send(response)
}

// displaysSame reports whether two queries would write the same result in the same way.
func displaysSame(a, b *lbsv1.NearbyRequest) bool {
	return a.Datum == b.Datum && a.Route == b.Route && a.Lang == b.Lang && slices.Equal(a.Fields, b.Fields)
}

// showsSame reports whether two results differ at most in what follows from the phone's position.
func showsSame(a, b index.Result) bool {
	sameStay := a.Room == b.Room && reflect.DeepEqual(a.StayPrice, b.StayPrice)
	sameMarks := a.Promoted == b.Promoted && slices.Equal(a.Matches, b.Matches)
	return sameStay && sameMarks && a.OpenUntil.Equal(b.OpenUntil) && bytes.Equal(a.Proto(), b.Proto())
}

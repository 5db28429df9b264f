package traffic

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"lbs/api/lbsv1"
	"lbs/bench/internal/drive"
	"lbs/bench/internal/system"
	"lbs/bench/internal/verify"
	"lbs/bench/internal/workload"
	"lbs/grid"
)

const (
	// strideM is a second of walking, and maxTurn how many degrees it may veer.
	strideM = 1.4
	maxTurn = 10
	// newsPatience is how long a write may take to reach a walker's list.
	newsPatience = time.Second

	move = "move"
)

// Walkers are people on foot, each with a Track stream for the nearest places.
// Like phones, they speak only when they leave their safe radius.
type Walkers struct {
	all []*walker
	// keep is given the list that a walker holds after some steps, silent ones too.
	keep      func(verify.Sample)
	listeners sync.WaitGroup
}

type walker struct {
	client lbsv1.TrackingClient
	// walking is held for a whole step, and guards the next five fields.
	walking sync.Mutex
	query   workload.Query
	heading float64
	random  *rand.Rand
	stream  lbsv1.Tracking_TrackClient
	answers chan held

	mu   sync.Mutex
	held held
}

// held is what a phone knows.
type held struct {
	centre  grid.Point
	radiusM float64
	results []*lbsv1.Result
	err     error
}

// NewWalkers puts walkers at a workload's places, for one Walk.
func NewWalkers(conns []*grpc.ClientConn, w *workload.Workload, count, k int, seed uint64, keep func(verify.Sample)) *Walkers {
	walkers := &Walkers{keep: keep}
	for i := range count {
		place := w.Place(i)
		random := rand.New(rand.NewPCG(seed+6, uint64(i)))
		walkers.all = append(walkers.all, &walker{
			client: lbsv1.NewTrackingClient(conns[i%len(conns)]), random: random, heading: 360 * random.Float64(),
			query: workload.Query{Kind: workload.Nearest, Position: place.Position, Category: place.Category, K: k},
		})
	}
	return walkers
}

// Walk moves everyone once a second, tallies the positions that had to be sent, and keeps about that many lists.
func (w *Walkers) Walk(ctx context.Context, tally *drive.Tally, callers, checks int, duration time.Duration) error {
	streams, hangUp := context.WithCancel(ctx)
	defer w.listeners.Wait()
	defer hangUp()
	loop := drive.Loop{Rate: float64(len(w.all)), Callers: callers, Duration: duration}
	share := float64(checks) / (loop.Rate * duration.Seconds())
	return loop.Run(ctx, tally, func(ctx context.Context, number int) (string, error) {
		p := w.all[number%len(w.all)]
		p.walking.Lock()
		defer p.walking.Unlock()
		start := time.Now()
		name, results, err := w.step(ctx, streams, p)
		if err != nil || p.random.Float64() >= share {
			return name, err
		}
		hits, err := hitsFrom(p.query.Position, results)
		if err != nil {
			return move, err
		}
		w.keep(verify.Sample{Query: p.query, Answer: verify.Answer{Hits: hits}, Start: start.Add(-newsPatience), End: time.Now()})
		return name, nil
	})
}

// step takes one stride, and returns the list that the walker then holds.
func (w *Walkers) step(ctx, streams context.Context, p *walker) (name string, results []*lbsv1.Result, err error) {
	p.heading += maxTurn * (2*p.random.Float64() - 1)
	p.query.Position = p.query.Position.Move(p.heading, strideM)
	p.mu.Lock()
	known := p.held
	p.mu.Unlock()
	if grid.Distance(known.centre, p.query.Position) < known.radiusM {
		return drive.NoCall, known.results, nil
	}
	request := &lbsv1.TrackRequest{Lat: new(p.query.Position.Lat()), Lon: new(p.query.Position.Lon())}
	if p.stream == nil {
		if p.stream, err = p.client.Track(streams); err != nil {
			return move, nil, err
		}
		request = &lbsv1.TrackRequest{Query: system.Request(&p.query)}
		p.answers = make(chan held, 1)
		stream, answers := p.stream, p.answers
		w.listeners.Go(func() { p.listen(streams, stream, answers) })
	}
	_ = p.stream.Send(request) // The listener gets the reason for a failure.
	select {
	case <-ctx.Done():
		return move, nil, ctx.Err()
	case answer := <-p.answers:
		if answer.err != nil {
			p.stream = nil
		}
		return move, answer.results, answer.err
	}
}

// hitsFrom orders a held list as a phone would, since its distances are from an earlier centre.
func hitsFrom(position grid.Point, results []*lbsv1.Result) ([]verify.Hit, error) {
	hits, err := system.Hits(results)
	for i := range hits {
		hits[i].DistanceM = grid.Distance(position, hits[i].Resource.Position)
	}
	slices.SortFunc(hits, func(a, b verify.Hit) int {
		return cmp.Or(cmp.Compare(a.DistanceM, b.DistanceM), cmp.Compare(a.Resource.ID, b.Resource.ID))
	})
	return hits, err
}

// listen takes in answers and news until the stream ends, and passes on the answers.
func (p *walker) listen(ctx context.Context, stream lbsv1.Tracking_TrackClient, answers chan<- held) {
	var now held
	for answered := uint32(0); now.err == nil; {
		response, err := stream.Recv()
		now.radiusM = response.GetSafeRadiusM()
		now.err = err
		if err == nil {
			now.centre, now.err = grid.NewPoint(response.Lat, response.Lon)
		}
		if response.GetListChanged() {
			now.results = response.Results
		}
		p.mu.Lock()
		p.held = now
		p.mu.Unlock()
		if now.err == nil && response.PositionNumber == answered {
			continue
		}
		answered = response.GetPositionNumber()
		select {
		case answers <- now:
		case <-ctx.Done():
			return
		}
	}
}

package traits

import (
	"math"

	"lbs/internal/layout/record"
)

// Fame is counted in people, as a town's is. A place draws callers from as much
// farther as it has more of them, like a mass in a model of gravity.
const (
	// famousFrom leaves some 15,000 towns on Earth famous.
	famousFrom = 20_000
	// peoplePerReach puts Paris 4 km from Shanghai, and a city of 200,000 within 25 km of anywhere.
	peoplePerReach = 200
	// peoplePerReview is how many know of a place for each who reviews or chooses it.
	peoplePerReview = 50
	// mostPeople is what an importance of 1 stands for. The scale is logarithmic, so fame begins at about 0.5.
	mostPeople = 4e8

	// OwnStreets is the metres within which fame makes no difference, so that a small town is found from its own streets.
	OwnStreets = 3000
)

// Reach returns how many times less than usual the distance to a resource counts, beyond OwnStreets. It is 1 for most.
func Reach(r record.Record) float64 {
	people, stated := statedFame(r)
	if !stated {
		people = fameByReviews(r)
	}
	return 1 + max(0, people-famousFrom)/peoplePerReach
}

// Shortened returns what a distance counts as, to a resource with some reach.
// It rises no faster than the distance does, which a tracker's safe radius relies on.
func Shortened(distance, reach float64) float64 {
	if distance <= OwnStreets || reach <= 1 {
		return distance
	}
	return OwnStreets + (distance-OwnStreets)/reach
}

// StatesFame reports whether a resource has an importance or a population.
func StatesFame(r record.Record) bool {
	_, stated := statedFame(r)
	return stated
}

// IsTown reports whether a resource is a settlement, by its category or by having a population.
func IsTown(r record.Record) bool { return population(r) >= 0 || categoryOf(r).exact.Meets(towns()) }

func statedFame(r record.Record) (people float64, stated bool) {
	if importance := record.ParseNumber(r.Attribute("importance")); importance >= 0 {
		return math.Pow(mostPeople, min(importance, 1)), true
	}
	people = population(r)
	return min(people, mostPeople), people >= 0
}

// population is NaN if there is none.
func population(r record.Record) float64 { return record.ParseNumber(r.Attribute("population")) }

func reviewers(r record.Record) float64 {
	return peoplePerReview * (float64(r.RatingCount()) + float64(r.Popularity()))
}

func isWellReviewed(r record.Record) bool { return reviewers(r) > famousFrom }

// fameByReviews gives a chain's busiest branch none, since the nearest is the one that is wanted.
func fameByReviews(r record.Record) float64 {
	if !isWellReviewed(r) || len(CutBranch(r.Name())) < len(r.Name()) || BrandOf(r) != nil {
		return 0
	}
	return reviewers(r)
}

// mayBeFamous reports whether a resource is famous, or would be to a caller who could not see some of its attributes.
func mayBeFamous(r record.Record) bool {
	return Reach(r) > 1 || population(r) > famousFrom || fameByReviews(r) > famousFrom
}

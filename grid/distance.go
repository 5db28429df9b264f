package grid

import "math"

// HalfCircumference is the greatest distance between two points, in metres.
const HalfCircumference = math.Pi * EarthRadius

const (
	radiansPerNorthStep = math.Pi / (1 << 32)
	radiansPerEastStep  = 2 * math.Pi / (1 << 32)

	// seriesReach is the distance in metres up to which the bounds below use
	// series for sines and cosines. They fall short by under 0.01% there.
	seriesReach = 200_000
	// spotSlack covers the size of two spots, the origin's and the other's.
	spotSlack = 0.025
	// farSlack covers rounding too, which grows to decimetres near the antipode.
	farSlack = 1
)

// Distance returns the great-circle distance in metres.
func Distance(a, b Point) float64 {
	origin := NewOrigin(a)
	return origin.Distance(b)
}

// Origin measures many distances from one point.
type Origin struct {
	point          Point
	spot           Spot
	sinLat, cosLat float64
}

// NewOrigin prepares to measure from p.
func NewOrigin(p Point) Origin {
	sin, cos := math.Sincos(p.lat * radiansPerDegree)
	return Origin{point: p, spot: p.Spot(), sinLat: sin, cosLat: cos}
}

// Cell returns the cell that holds the origin.
func (o *Origin) Cell() Cell { return o.spot.Cell() }

// Distance returns the great-circle distance to p in metres.
func (o *Origin) Distance(p Point) float64 {
	north := sine((p.lat - o.point.lat) * (radiansPerDegree / 2))
	east := sine((p.lon - o.point.lon) * (radiansPerDegree / 2))
	haversine := north*north + o.cosLat*math.Cos(p.lat*radiansPerDegree)*east*east
	return ArcOver(2 * math.Sqrt(haversine))
}

// ArcOver returns the metres between two points that a chord of so many Earth radii joins.
func ArcOver(chord float64) float64 { return 2 * EarthRadius * arcsine(min(chord/2, 1)) }

// smallAngle is where a few terms of a series are right to the last bit, at a
// fraction of the library's cost. It covers distances up to 127 km.
const smallAngle = 0.01

func sine(x float64) float64 {
	if xx := x * x; xx < smallAngle*smallAngle {
		return x + x*xx*(-1.0/6+xx*(1.0/120-xx*(1.0/5040)))
	}
	return math.Sin(x)
}

func arcsine(x float64) float64 {
	xx := x * x
	if x < smallAngle {
		return x + x*xx*(1.0/6+xx*(3.0/40+xx*(15.0/336)))
	}
	return math.Asin(x)
}

// ToSpot returns a distance that no point of s is nearer than. It is close to
// the true one and, nearby, needs no trigonometry.
func (o *Origin) ToSpot(s Spot) float64 {
	north := float64(int64(s.north())-int64(o.spot.north())) * radiansPerNorthStep
	east := float64(int32(s.east()-o.spot.east())) * radiansPerEastStep
	if metres := o.chord(north, east, o.cosAtLeast(north)); metres < seriesReach {
		return metres - spotSlack
	}
	return o.Distance(s.Point()) - farSlack
}

// Limits within which a Disc holds.
const (
	discReach, discLeastCos = 50_000, 0.2
	// discShare of the radius, and discMetres more, cover the error of its flat map.
	discShare, discMetres = 2e-4, 0.05
)

// Disc tells which spots are within some metres of an origin, in a few multiplications.
type Disc struct {
	origin Spot
	// A step east counts eastWeight times as much as one north, less eastFade for each step north. Both weigh squares.
	eastWeight, eastFade float64
	// These are squares of distances, in steps north.
	inner, outer float64
}

// Disc returns that of a radius in metres, or false if the Earth is too curved there.
func (o *Origin) Disc(radius float64) (Disc, bool) {
	const stepsPerMetre, eastPerNorth = 1 / (EarthRadius * radiansPerNorthStep), radiansPerEastStep / radiansPerNorthStep
	doubt := radius*discShare + discMetres
	inner, outer := max(0, radius-doubt)*stepsPerMetre, (radius+doubt)*stepsPerMetre
	weight := eastPerNorth * eastPerNorth * o.cosLat
	disc := Disc{o.spot, weight * o.cosLat, weight * o.sinLat * radiansPerNorthStep, inner * inner, outer * outer}
	return disc, radius <= discReach && o.cosLat > discLeastCos
}

// Has reports whether all of a spot is in the disc, and whether any of it may be.
func (d *Disc) Has(s Spot) (surely, maybe bool) {
	north := float64(int64(uint32(s)) - int64(uint32(d.origin)))
	east := float64(int32(s>>32 - d.origin>>32))
	squared := north*north + math.Abs(d.eastWeight-north*d.eastFade)*east*east
	return squared < d.inner, squared <= d.outer
}

// Plane is a flat map around an origin, for many bounds in a small area.
type Plane struct {
	origin                  Spot
	metresNorth, metresEast float64 // in a step
}

// Plane returns a map for the spots within some metres of the origin, or false
// if the Earth is too curved there.
func (o *Origin) Plane(reach float64) (Plane, bool) {
	arc := reach / EarthRadius
	cos := min(o.cosAtLeast(arc), o.cosAtLeast(-arc))
	if !(reach < seriesReach && cos > 0.1) {
		return Plane{}, false
	}
	// No spot in reach is more than this many radians east, or north.
	widest := 1.1 * arc / cos
	scale := EarthRadius * (1 - widest*widest/24)
	return Plane{o.spot, scale * radiansPerNorthStep, scale * radiansPerEastStep * math.Sqrt(o.cosLat*cos)}, true
}

// ToSpot is Origin.ToSpot for a spot within the plane's reach.
func (p Plane) ToSpot(s Spot) float64 {
	north := float64(int32(s-p.origin)) * p.metresNorth
	east := float64(int32(s>>32-p.origin>>32)) * p.metresEast
	return math.Sqrt(north*north+east*east) - spotSlack
}

// ToPrefix returns a distance that no point of p is nearer than.
func (o *Origin) ToPrefix(p Prefix) float64 {
	southWest, width, height := p.steps()
	south := float64(int64(southWest.north())-int64(o.spot.north())) * radiansPerNorthStep
	north := south + float64(height)*radiansPerNorthStep
	northGap := 0.0
	if south > 0 {
		northGap = south
	} else if north < 0 {
		northGap = -north
	}
	pastWestEdge := uint64(o.spot.east() - southWest.east())
	if pastWestEdge < width {
		return northGap*EarthRadius - spotSlack
	}
	eastGap := float64(min(pastWestEdge-width, 1<<32-pastWestEdge)) * radiansPerEastStep
	if p.Bits() >= smallBoxBits {
		cos := o.cosAtLeast(south)
		if cosNorth := o.cosAtLeast(north); cosNorth < cos {
			cos = cosNorth
		}
		if metres := o.chord(northGap, eastGap, cos); metres < seriesReach {
			return metres - spotSlack
		}
	}
	return o.toMeridian(eastGap, south, north) - farSlack
}

// ToFarCorner returns a distance that no point of p is farther than. It is close to the true one only nearby.
func (o *Origin) ToFarCorner(p Prefix) float64 {
	southWest, width, height := p.steps()
	south := int64(southWest.north()) - int64(o.spot.north())
	west := int64(int32(southWest.east() - o.spot.east()))
	north := float64(max(-south, south+int64(height))) * radiansPerNorthStep
	east := float64(max(-west, west+int64(width))) * radiansPerEastStep
	// This is the haversine formula, with upper bounds for its sines and its second cosine.
	cosAtMost := o.cosLat + north*math.Abs(o.sinLat) + north*north/2 + 1e-9
	return ArcOver(math.Sqrt(north*north+o.cosLat*cosAtMost*east*east)) + spotSlack
}

// ToEdge returns a distance that no point is nearer than if it is outside the origin's own prefix of a length.
func (o *Origin) ToEdge(length int) float64 {
	width, height := uint64(1)<<(32-(length+1)/2), uint64(1)<<(32-length/2)
	west, south := uint64(o.spot.east())&(width-1), uint64(o.spot.north())&(height-1)
	north := float64(int64(min(south, height-south))) * radiansPerNorthStep
	east := float64(int64(min(west, width-west))) * radiansPerEastStep
	// The sine of the way to a meridian is this cosine times the sine of the gap.
	return EarthRadius*min(north, o.cosLat*east*(1-east*east/6)) - spotSlack
}

// smallBoxBits is the length from which a box, 156 km tall at most, is about
// as wide at its top as at its bottom.
const smallBoxBits = 14

// toMeridian returns the distance to a stretch of a meridian. All three
// arguments are radians from the origin.
func (o *Origin) toMeridian(east, south, north float64) float64 {
	lat := o.point.lat * radiansPerDegree
	sinHalf := math.Sin(east / 2)
	across := o.cosLat * sinHalf * sinHalf
	haversineAt := func(offset float64) float64 {
		sin := math.Sin(offset / 2)
		return sin*sin + across*math.Abs(math.Cos(lat+offset))
	}
	// Along a great circle the distance has one minimum, at the foot of the
	// perpendicular. If that is not on the stretch, one of the ends is nearest.
	var haversine float64
	if foot := math.Atan2(o.sinLat, o.cosLat-2*across) - lat; south <= foot && foot <= north {
		haversine = haversineAt(foot)
	} else {
		haversine = min(haversineAt(south), haversineAt(north))
	}
	return ArcOver(2 * math.Sqrt(haversine))
}

// chord is the haversine formula with each function replaced by a lower bound.
func (o *Origin) chord(north, east, cosOtherLat float64) float64 {
	north *= 1 - north*north*(1.0/24)
	east *= 1 - east*east*(1.0/24)
	return EarthRadius * math.Sqrt(north*north+o.cosLat*cosOtherLat*east*east)
}

// cosAtLeast bounds the cosine of the latitude that many radians further north.
func (o *Origin) cosAtLeast(north float64) float64 {
	// The constant covers the origin's rounding to a spot.
	if cos := o.cosLat - north*(o.sinLat+north/2) - 1e-9; cos > 0 {
		return cos
	}
	return 0
}

package peers

import "lbs/bench/internal/system"

// Drivers are the ways to open each peer, by the name of its flag.
var Drivers = map[string]system.Opener{
	"postgis":     OpenPostGIS,
	"opensearch":  OpenOpenSearch,
	"meilisearch": OpenMeilisearch,
	"tile38":      OpenTile38,
	"redis":       OpenRedis,
	"baseline":    OpenBaseline,
}

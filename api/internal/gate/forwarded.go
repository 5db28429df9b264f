package gate

import (
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// ErrForwarded refuses what a proxy brings to a server with no keys. Such a
// server trusts loopback, and a proxy would make anyone look local.
var ErrForwarded = status.Error(codes.PermissionDenied, "a server with no keys does not answer through a proxy, "+
	"since every visitor would be an admin; run `lbs key admin >> keys.txt` and pass --keys keys.txt")

// Forwarded reports whether HTTP headers or gRPC metadata show that a proxy has passed the request on.
func Forwarded(headers map[string][]string) bool {
	for name := range headers {
		switch name = strings.ToLower(name); name {
		case "forwarded", "via", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip":
			return true
		}
		if strings.HasPrefix(name, "x-forwarded-") {
			return true
		}
	}
	return false
}

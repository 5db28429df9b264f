package client

import (
	"context"
	"crypto/tls"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"lbs/api/access"
)

// Credentials say how to reach a server. The zero value suits one on loopback with no keys.
type Credentials struct {
	Key string
	TLS bool
	// CAFile holds the certificates to trust instead of the system's. It implies TLS.
	CAFile string
}

// Dial returns a connection to a server's gRPC port.
func Dial(address string, c Credentials, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	transport := insecure.NewCredentials()
	if c.CAFile != "" {
		var err error
		if transport, err = credentials.NewClientTLSFromFile(c.CAFile, ""); err != nil {
			return nil, fmt.Errorf("%s: %w", c.CAFile, err)
		}
	} else if c.TLS {
		transport = credentials.NewTLS(new(tls.Config))
	}
	options = append(options, grpc.WithTransportCredentials(transport))
	if c.Key != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer{access.KeyHeader: "Bearer " + c.Key}))
	}
	return grpc.NewClient(address, options...)
}

type bearer map[string]string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return b, nil
}

// RequireTransportSecurity is false, for loopback and for a proxy that adds TLS.
func (bearer) RequireTransportSecurity() bool { return false }

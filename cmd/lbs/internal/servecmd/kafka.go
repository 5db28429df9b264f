package servecmd

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"strings"
)

// kafkaFlags say how to reach Kafka.
type kafkaFlags struct {
	Kafka         []string `group:"Streams" placeholder:"HOST:PORT" help:"Kafka's brokers."`
	KafkaTLS      bool     `group:"Streams" name:"kafka-tls" help:"Reach them over TLS. The next three flags imply it."`
	KafkaCA       string   `group:"Streams" name:"kafka-ca" placeholder:"FILE" help:"Trust these PEM certificates, in place of the system's."`
	KafkaCert     string   `group:"Streams" placeholder:"FILE" help:"A PEM certificate chain to show the brokers."`
	KafkaKey      string   `group:"Streams" placeholder:"FILE" help:"Its private key."`
	KafkaSASL     string   `group:"Streams" name:"kafka-sasl" placeholder:"NAME" help:"Sign in by PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."`
	KafkaUser     string   `group:"Streams" placeholder:"NAME" help:"Whom to sign in as."`
	KafkaPassword string   `group:"Streams" placeholder:"SECRET" help:"Prefer the variable: other users can see a flag."`
}

// kafkaTLS returns nil for plain TCP.
func (f *kafkaFlags) kafkaTLS() (*tls.Config, error) {
	hasCertificate := f.KafkaCert != "" || f.KafkaKey != ""
	if !f.KafkaTLS && f.KafkaCA == "" && !hasCertificate {
		if strings.EqualFold(f.KafkaSASL, "PLAIN") {
			slog.Warn("Kafka's password will cross the network in the clear; see --kafka-tls")
		}
		return nil, nil
	}
	config := new(tls.Config)
	if f.KafkaCA != "" {
		trusted, err := os.ReadFile(f.KafkaCA)
		if err != nil {
			return nil, fmt.Errorf("--kafka-ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(trusted) {
			return nil, fmt.Errorf("--kafka-ca %s: it holds no PEM certificate", f.KafkaCA)
		}
	}
	if hasCertificate {
		certificate, err := tls.LoadX509KeyPair(f.KafkaCert, f.KafkaKey)
		if err != nil {
			return nil, fmt.Errorf("a certificate for Kafka needs both --kafka-cert and --kafka-key: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}

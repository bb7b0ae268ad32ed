apiVersion: v2
name: locksmith
description: A Locksmith lock server of three members
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"

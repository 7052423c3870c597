apiVersion: v2
name: saidwhy
description: A proxy that flags LLM replies whose behaviour belies their rationale
type: application
version: 0.2.0
appVersion: 0.2.0

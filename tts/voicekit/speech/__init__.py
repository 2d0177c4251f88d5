"""Tokens in, speech out.

script      the words that are waiting to be said
scheduler   what to do next, and when: pure logic
splicer     one piece's sound, encoded again as its words arrive
performer   does what the scheduler says; it has no thread, and its clock is given to it
speech      the threads and queues around a performer, and the public face
"""

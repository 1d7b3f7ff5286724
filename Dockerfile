FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 GRANVIZ_HOME=/data
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt \
    && useradd --create-home granviz \
    && install -d -o granviz -m 700 /data
COPY app.py ./
COPY granviz granviz
COPY pages pages
COPY assets assets
COPY data data

USER granviz
VOLUME /data
EXPOSE 8050
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8050/api/health')"]
CMD ["python", "app.py", "--host", "0.0.0.0", "--no-browser"]
